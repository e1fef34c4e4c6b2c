-- A store as format 1 wrote it. Never edit this file: a new format gets one of its own.
PRAGMA application_id = 1802661742;
PRAGMA user_version = 1;
PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE actors (
    actor_id TEXT PRIMARY KEY, host TEXT NOT NULL, active_at BIGINT NOT NULL, ended BIGINT NOT NULL,
    expects TEXT NOT NULL, notes TEXT NOT NULL, digest TEXT NOT NULL, seal TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "actors" VALUES('fresh','',1798184612704,0,'','','ccc9091b30871c29682b0530db97e9d0','907463ecec99d1e453a63df5e13f0fab');
INSERT INTO "actors" VALUES('partial','',1798184612175,0,'','','d9683a82cc7ae78f5031859a090ced7','b39c1ad102caba2a11b13dbd8b87a109');
INSERT INTO "actors" VALUES('stale','',1798184611814,0,'','','216e6a3d4f364cf4a6cf5727bf7b234f','9b8bd294d76e27ed5eb83b885d182eee');
INSERT INTO "actors" VALUES('waived','',1798184612402,0,'','','569106172eac67d57822de3dcf03e27d','f0ed95fedeed4f696fc477db9bc2f1c1');
CREATE TABLE blocks (
    seq INTEGER PRIMARY KEY, block_id TEXT NOT NULL UNIQUE, doc_id TEXT NOT NULL, revision BIGINT NOT NULL,
    ordinal BIGINT NOT NULL, kind TEXT NOT NULL, level BIGINT NOT NULL, heading_path TEXT NOT NULL,
    content TEXT NOT NULL, content_hash TEXT NOT NULL, derived_from TEXT NOT NULL, status TEXT NOT NULL,
    successor TEXT, reason TEXT, ended_seq BIGINT);
INSERT INTO "blocks" VALUES(2,'c5b1e849-69c2-410e-8a8d-a88b55f51a0b','8cfad7c2-5680-421e-a92f-c28e90db26b6',1,0,'heading',1,'["Deploy"]','Deploy','4c7a5cb4cf65a6283d8947661bb1e6db30a298374213181a14553e37d1df78ad','','live',NULL,NULL,NULL);
INSERT INTO "blocks" VALUES(3,'a49f7fb9-2bf7-43a1-b1e2-8a0dd570e1c2','8cfad7c2-5680-421e-a92f-c28e90db26b6',1,1,'paragraph',0,'["Deploy"]','Deploys go to prod-a first.','0855567ea713a3b8fccd94532a30f6c27ef0dc222b59b8d4c2f5e1a91495b9fc','','superseded','c93b9ef3-c9e0-4b76-981e-2f28538c65b5','replaced in revision 2',8);
INSERT INTO "blocks" VALUES(4,'d0032e17-c2f0-4030-9912-61ab2e45be90','8cfad7c2-5680-421e-a92f-c28e90db26b6',1,2,'heading',2,'["Deploy","Rollback"]','Rollback','6fb7b38b47b1219601a8709da971330d2bf87a48c4b37f1e522c984ebf87ba52','','live',NULL,NULL,NULL);
INSERT INTO "blocks" VALUES(5,'685f924d-910d-495e-9ce4-5dacd13bdab2','8cfad7c2-5680-421e-a92f-c28e90db26b6',1,3,'paragraph',0,'["Deploy","Rollback"]','Run undo.','2d7357e778643ec37f340f4a49cd062e79f1879bef89382095d03c3e157ca42c','','live',NULL,NULL,NULL);
INSERT INTO "blocks" VALUES(7,'c93b9ef3-c9e0-4b76-981e-2f28538c65b5','8cfad7c2-5680-421e-a92f-c28e90db26b6',2,1,'paragraph',0,'["Deploy"]','Deploys go to prod-b first.','08dee9e94a2d5dd3fabcc81306b81611f4800ecf846a93171023053c4d291597','','live',NULL,NULL,NULL);
CREATE TABLE checkpoints (checkpoint_id TEXT PRIMARY KEY, to_seq BIGINT NOT NULL, record TEXT NOT NULL);
INSERT INTO "checkpoints" VALUES('a1788277-0101-4808-a704-6db9955d17eb',10,'{"checkpoint_id": "a1788277-0101-4808-a704-6db9955d17eb", "from_seq": 1, "to_seq": 10, "leaf_count": 10, "root": "9d93f18bc64b339ae659c8d64a46dcf1308725d80830105059454dffbf45b901", "key_id": "ed25519-15c65a10605b1b38", "signature": "uZogyLjmivbHzaT6G77OxwCk2X/I0SMzc4TTEuyta/nOuXV5q9sJLwOglP3fszt0KT/lrYUVY2QjOmGTvYkTAA==", "created_at": "2026-12-25T07:43:33.560Z"}');
CREATE TABLE documents (
    doc_id TEXT PRIMARY KEY, slug TEXT NOT NULL, title TEXT NOT NULL, revision BIGINT NOT NULL,
    seq BIGINT NOT NULL, markdown_hash TEXT NOT NULL, state TEXT NOT NULL, path TEXT NOT NULL,
    root TEXT NOT NULL, git_dir TEXT NOT NULL, origin TEXT NOT NULL, has_lineage BIGINT NOT NULL,
    details TEXT NOT NULL, updated_at TEXT NOT NULL, seal TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "documents" VALUES('8cfad7c2-5680-421e-a92f-c28e90db26b6','deploy','deploy',2,6,'5bd0533068ae4b24fff1533259e936d4dd68f9eea93d2bc387068fdb448d3613','stored','','','','',0,'{}','2026-12-25T07:43:32.692Z','48582af3c8f2b395cf475b04e12e6f94');
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, event_type TEXT NOT NULL, actor_id TEXT NOT NULL, occurred_at TEXT NOT NULL, version_of TEXT,
    body TEXT NOT NULL, nonce TEXT NOT NULL, prev_hash TEXT NOT NULL, this_hash TEXT NOT NULL,
    idempotency_key TEXT);
INSERT INTO "events" VALUES(1,'document.put','stale','2026-12-25T07:43:31.811Z','8cfad7c2-5680-421e-a92f-c28e90db26b6','{"actor_id":"stale","event_id":"1b54a61c-088d-4df6-8f07-56dcbaa3a6ea","event_type":"document.put","occurred_at":"2026-12-25T07:43:31.811Z","payload":{"block_ids":["c5b1e849-69c2-410e-8a8d-a88b55f51a0b","a49f7fb9-2bf7-43a1-b1e2-8a0dd570e1c2","d0032e17-c2f0-4030-9912-61ab2e45be90","685f924d-910d-495e-9ce4-5dacd13bdab2"],"carried":[],"doc_id":"8cfad7c2-5680-421e-a92f-c28e90db26b6","markdown":"# Deploy\n\nDeploys go to prod-a first.\n\n## Rollback\n\nRun undo.\n","markdown_hash":"6a79eb6dea45391084587107174e074ace9704e10a1b858d9481d41da83dad90","revision":1,"slug":"deploy","title":"deploy"}}','ae4ace01f1fe65995226f7c0e4c8036f','82e2f801fe92b883565ca82840049af743d916682007b0345395f067266e0382','d7a09eaf10d365860ebd070e71f15b29071ca767920b29fb65b1f89612ab4d3c',NULL);
INSERT INTO "events" VALUES(2,'block.created','stale','2026-12-25T07:43:31.811Z',NULL,'{"actor_id":"stale","event_id":"9960ac31-77ae-4381-8afe-8a11031233a6","event_type":"block.created","occurred_at":"2026-12-25T07:43:31.811Z","payload":{"block_id":"c5b1e849-69c2-410e-8a8d-a88b55f51a0b","content":"Deploy","content_hash":"4c7a5cb4cf65a6283d8947661bb1e6db30a298374213181a14553e37d1df78ad","doc_id":"8cfad7c2-5680-421e-a92f-c28e90db26b6","doc_slug":"deploy","heading_path":["Deploy"],"kind":"heading","level":1,"ordinal":0,"revision":1}}','72139e7d1bfe3f76844ab137d8dbc3c6','d7a09eaf10d365860ebd070e71f15b29071ca767920b29fb65b1f89612ab4d3c','cdad4b2e7f399ad45052668e18f2cea38eb5e96e11d8bd514b346844eb1c3e19',NULL);
INSERT INTO "events" VALUES(3,'block.created','stale','2026-12-25T07:43:31.811Z',NULL,'{"actor_id":"stale","event_id":"787acbf7-4dca-4bf7-9113-1d75d8495182","event_type":"block.created","occurred_at":"2026-12-25T07:43:31.811Z","payload":{"block_id":"a49f7fb9-2bf7-43a1-b1e2-8a0dd570e1c2","content":"Deploys go to prod-a first.","content_hash":"0855567ea713a3b8fccd94532a30f6c27ef0dc222b59b8d4c2f5e1a91495b9fc","doc_id":"8cfad7c2-5680-421e-a92f-c28e90db26b6","doc_slug":"deploy","heading_path":["Deploy"],"kind":"paragraph","level":0,"ordinal":1,"revision":1}}','6fc639b7e5bff0072d58f006ca5bbf5a','cdad4b2e7f399ad45052668e18f2cea38eb5e96e11d8bd514b346844eb1c3e19','7c53e332ff89ccacb92559965ffc43319b08fef023c1ac2f4361ef7ad7e71efd',NULL);
INSERT INTO "events" VALUES(4,'block.created','stale','2026-12-25T07:43:31.811Z',NULL,'{"actor_id":"stale","event_id":"8dd49421-499e-4c53-9467-cce24bfc341c","event_type":"block.created","occurred_at":"2026-12-25T07:43:31.811Z","payload":{"block_id":"d0032e17-c2f0-4030-9912-61ab2e45be90","content":"Rollback","content_hash":"6fb7b38b47b1219601a8709da971330d2bf87a48c4b37f1e522c984ebf87ba52","doc_id":"8cfad7c2-5680-421e-a92f-c28e90db26b6","doc_slug":"deploy","heading_path":["Deploy","Rollback"],"kind":"heading","level":2,"ordinal":2,"revision":1}}','7eb8d90ab03c966dfd38b81319b636c1','7c53e332ff89ccacb92559965ffc43319b08fef023c1ac2f4361ef7ad7e71efd','41c6da51a24df7d406e964422fc576d70dfa9cddac3034f546bdb23431cd8869',NULL);
INSERT INTO "events" VALUES(5,'block.created','stale','2026-12-25T07:43:31.811Z',NULL,'{"actor_id":"stale","event_id":"8cdf322f-f3ed-40ef-8b43-96fc54ab1b5f","event_type":"block.created","occurred_at":"2026-12-25T07:43:31.811Z","payload":{"block_id":"685f924d-910d-495e-9ce4-5dacd13bdab2","content":"Run undo.","content_hash":"2d7357e778643ec37f340f4a49cd062e79f1879bef89382095d03c3e157ca42c","doc_id":"8cfad7c2-5680-421e-a92f-c28e90db26b6","doc_slug":"deploy","heading_path":["Deploy","Rollback"],"kind":"paragraph","level":0,"ordinal":3,"revision":1}}','83b72f7bc98955792632a2504607379c','41c6da51a24df7d406e964422fc576d70dfa9cddac3034f546bdb23431cd8869','281914318f6b01c9d9181940dc007386d4a9a71c6105cc98190e67496da7707d',NULL);
INSERT INTO "events" VALUES(6,'document.put','fresh','2026-12-25T07:43:32.692Z','8cfad7c2-5680-421e-a92f-c28e90db26b6','{"actor_id":"fresh","event_id":"5b1a8d9c-42f4-4996-bd46-7d0653b21209","event_type":"document.put","occurred_at":"2026-12-25T07:43:32.692Z","payload":{"block_ids":["c5b1e849-69c2-410e-8a8d-a88b55f51a0b","c93b9ef3-c9e0-4b76-981e-2f28538c65b5","d0032e17-c2f0-4030-9912-61ab2e45be90","685f924d-910d-495e-9ce4-5dacd13bdab2"],"carried":[{"block_id":"c5b1e849-69c2-410e-8a8d-a88b55f51a0b","heading_path":["Deploy"],"ordinal":0},{"block_id":"d0032e17-c2f0-4030-9912-61ab2e45be90","heading_path":["Deploy","Rollback"],"ordinal":2},{"block_id":"685f924d-910d-495e-9ce4-5dacd13bdab2","heading_path":["Deploy","Rollback"],"ordinal":3}],"doc_id":"8cfad7c2-5680-421e-a92f-c28e90db26b6","markdown":"# Deploy\n\nDeploys go to prod-b first.\n\n## Rollback\n\nRun undo.\n","markdown_hash":"5bd0533068ae4b24fff1533259e936d4dd68f9eea93d2bc387068fdb448d3613","revision":2,"slug":"deploy","title":"deploy"}}','1ae906655a9a946c17d1598afb94efaa','281914318f6b01c9d9181940dc007386d4a9a71c6105cc98190e67496da7707d','5d19f27e11944bd8fbd6b504b09ab94fde21f7a2bb63039ecb9a8397927b37ed',NULL);
INSERT INTO "events" VALUES(7,'block.created','fresh','2026-12-25T07:43:32.692Z',NULL,'{"actor_id":"fresh","event_id":"7e95170c-759b-41db-a07b-3765f16e355a","event_type":"block.created","occurred_at":"2026-12-25T07:43:32.692Z","payload":{"block_id":"c93b9ef3-c9e0-4b76-981e-2f28538c65b5","content":"Deploys go to prod-b first.","content_hash":"08dee9e94a2d5dd3fabcc81306b81611f4800ecf846a93171023053c4d291597","doc_id":"8cfad7c2-5680-421e-a92f-c28e90db26b6","doc_slug":"deploy","heading_path":["Deploy"],"kind":"paragraph","level":0,"ordinal":1,"revision":2}}','e6c2fa29a66d8494c045d5d5ea46088e','5d19f27e11944bd8fbd6b504b09ab94fde21f7a2bb63039ecb9a8397927b37ed','927aba7ff0a49dce12a300bfd5a32a62f29beb938565fc813aef916877627d47',NULL);
INSERT INTO "events" VALUES(8,'block.superseded','fresh','2026-12-25T07:43:32.692Z',NULL,'{"actor_id":"fresh","event_id":"c4483c8c-788e-4f65-8539-32d4d0716409","event_type":"block.superseded","occurred_at":"2026-12-25T07:43:32.692Z","payload":{"block_id":"a49f7fb9-2bf7-43a1-b1e2-8a0dd570e1c2","change":"changed","doc_id":"8cfad7c2-5680-421e-a92f-c28e90db26b6","doc_slug":"deploy","reason":"replaced in revision 2","revision":2,"successor_block_id":"c93b9ef3-c9e0-4b76-981e-2f28538c65b5"}}','0227f2b7c2bf062d04a3d5f9f3e704af','927aba7ff0a49dce12a300bfd5a32a62f29beb938565fc813aef916877627d47','41036eebf2d7ce23b4da4d60cda541994dfb441a72c7360d66ea5c231309d0de',NULL);
INSERT INTO "events" VALUES(9,'gate.acknowledged','user:ops','2026-12-25T07:43:33.017Z',NULL,'{"actor_id":"user:ops","event_id":"642afe11-3549-4bc4-a0b7-092688271e73","event_type":"gate.acknowledged","occurred_at":"2026-12-25T07:43:33.017Z","payload":{"actor":"waived","actors":["waived"],"documents":["deploy"],"project":null,"reason":"drill","through":8}}','01fa79f3eb5697a173d564d490147565','41036eebf2d7ce23b4da4d60cda541994dfb441a72c7360d66ea5c231309d0de','0636662699aa949fd3528f70645394f9749affc7e37c5b2c938c4378969a5a22',NULL);
INSERT INTO "events" VALUES(10,'gate.frozen','user:ops','2026-12-25T07:43:33.210Z',NULL,'{"actor_id":"user:ops","event_id":"357ace28-27e2-4e53-8849-440088f4f496","event_type":"gate.frozen","occurred_at":"2026-12-25T07:43:33.210Z","payload":{"commands":["helm"],"ends":[],"project":null,"reason":"audit","until":null}}','6ad782c15230019de23e7cc8119f8dd9','0636662699aa949fd3528f70645394f9749affc7e37c5b2c938c4378969a5a22','7e8b5bb0458fceaedfa5ff5ea67215a6f6c4cfaf0ef04b46f119de31ef7ba82f',NULL);
CREATE TABLE head (seq BIGINT NOT NULL, hash TEXT NOT NULL, standing TEXT NOT NULL, seal TEXT NOT NULL);
INSERT INTO "head" VALUES(10,'7e8b5bb0458fceaedfa5ff5ea67215a6f6c4cfaf0ef04b46f119de31ef7ba82f','10','3979dd8750f97bda0c9dbbbf509137ce');
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "meta" VALUES('commits','7');
INSERT INTO "meta" VALUES('pruned_on','20812');
INSERT INTO "meta" VALUES('public_key:ed25519-15c65a10605b1b38','-----BEGIN PUBLIC KEY-----
MCowBQYDK2VwAyEA92Osu3S0hlmCu/T4Orp1erkNemb0rX0Lf2zg7JUq77o=
-----END PUBLIC KEY-----
');
CREATE TABLE read_log (read_id INTEGER PRIMARY KEY, 
    actor_id TEXT NOT NULL, doc_id TEXT NOT NULL, facet TEXT NOT NULL, via TEXT NOT NULL, seq BIGINT NOT NULL,
    event_hash TEXT NOT NULL, view TEXT NOT NULL, settled TEXT NOT NULL, path TEXT NOT NULL,
    root TEXT NOT NULL, git_dir TEXT NOT NULL, origin TEXT NOT NULL, advisory BIGINT NOT NULL,
    notes TEXT NOT NULL, seal TEXT NOT NULL);
INSERT INTO "read_log" VALUES(1798184611814051,'stale','8cfad7c2-5680-421e-a92f-c28e90db26b6','','put',1,'d7a09eaf10d365860ebd070e71f15b29071ca767920b29fb65b1f89612ab4d3c','','6a79eb6dea45391084587107174e074ace9704e10a1b858d9481d41da83dad90','','','','',0,'','216e6a3d4f364cf4a6cf5727bf7b234f');
INSERT INTO "read_log" VALUES(1798184612175112,'partial','8cfad7c2-5680-421e-a92f-c28e90db26b6','','recall',1,'d7a09eaf10d365860ebd070e71f15b29071ca767920b29fb65b1f89612ab4d3c','{"v":1,"seen":[[3,4]]}','6a79eb6dea45391084587107174e074ace9704e10a1b858d9481d41da83dad90','','','','',0,'','0d9683a82cc7ae78f5031859a090ced7');
INSERT INTO "read_log" VALUES(1798184612402431,'waived','8cfad7c2-5680-421e-a92f-c28e90db26b6','','read',1,'d7a09eaf10d365860ebd070e71f15b29071ca767920b29fb65b1f89612ab4d3c','','6a79eb6dea45391084587107174e074ace9704e10a1b858d9481d41da83dad90','','','','',0,'','84c55b46b34df3b1961e5ada280f1134');
INSERT INTO "read_log" VALUES(1798184612703794,'fresh','8cfad7c2-5680-421e-a92f-c28e90db26b6','','put',6,'5d19f27e11944bd8fbd6b504b09ab94fde21f7a2bb63039ecb9a8397927b37ed','','5bd0533068ae4b24fff1533259e936d4dd68f9eea93d2bc387068fdb448d3613','','','','',0,'','ccc9091b30871c29682b0530db97e9d0');
INSERT INTO "read_log" VALUES(1798184613017050,'waived','8cfad7c2-5680-421e-a92f-c28e90db26b6','','ack',6,'5d19f27e11944bd8fbd6b504b09ab94fde21f7a2bb63039ecb9a8397927b37ed','','5bd0533068ae4b24fff1533259e936d4dd68f9eea93d2bc387068fdb448d3613','','','','',0,'{"before_ack":[1,""]}','569106172eac67d57822de3dcf03e27d');
CREATE TABLE reads (read_id BIGINT NOT NULL, 
    actor_id TEXT NOT NULL, doc_id TEXT NOT NULL, facet TEXT NOT NULL, via TEXT NOT NULL, seq BIGINT NOT NULL,
    event_hash TEXT NOT NULL, view TEXT NOT NULL, settled TEXT NOT NULL, path TEXT NOT NULL,
    root TEXT NOT NULL, git_dir TEXT NOT NULL, origin TEXT NOT NULL, advisory BIGINT NOT NULL,
    notes TEXT NOT NULL, PRIMARY KEY (actor_id, doc_id, facet)) WITHOUT ROWID;
INSERT INTO "reads" VALUES(1798184612703794,'fresh','8cfad7c2-5680-421e-a92f-c28e90db26b6','','put',6,'5d19f27e11944bd8fbd6b504b09ab94fde21f7a2bb63039ecb9a8397927b37ed','','5bd0533068ae4b24fff1533259e936d4dd68f9eea93d2bc387068fdb448d3613','','','','',0,'');
INSERT INTO "reads" VALUES(1798184612175112,'partial','8cfad7c2-5680-421e-a92f-c28e90db26b6','','recall',1,'d7a09eaf10d365860ebd070e71f15b29071ca767920b29fb65b1f89612ab4d3c','{"v":1,"seen":[[3,4]]}','6a79eb6dea45391084587107174e074ace9704e10a1b858d9481d41da83dad90','','','','',0,'');
INSERT INTO "reads" VALUES(1798184611814051,'stale','8cfad7c2-5680-421e-a92f-c28e90db26b6','','put',1,'d7a09eaf10d365860ebd070e71f15b29071ca767920b29fb65b1f89612ab4d3c','','6a79eb6dea45391084587107174e074ace9704e10a1b858d9481d41da83dad90','','','','',0,'');
INSERT INTO "reads" VALUES(1798184613017050,'waived','8cfad7c2-5680-421e-a92f-c28e90db26b6','','ack',6,'5d19f27e11944bd8fbd6b504b09ab94fde21f7a2bb63039ecb9a8397927b37ed','','5bd0533068ae4b24fff1533259e936d4dd68f9eea93d2bc387068fdb448d3613','','','','',0,'{"before_ack":[1,""]}');
CREATE INDEX events_by_document ON events (version_of, seq) WHERE version_of IS NOT NULL;
CREATE INDEX events_by_key ON events (idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX documents_by_slug ON documents (slug);
CREATE INDEX documents_by_path ON documents (path);
CREATE INDEX documents_by_git_dir ON documents (git_dir);
CREATE INDEX documents_by_origin ON documents (origin);
CREATE INDEX blocks_by_document ON blocks (doc_id, status);
CREATE INDEX actors_by_activity ON actors (active_at);
CREATE INDEX reads_by_document ON reads (doc_id);
CREATE INDEX reads_by_time ON reads (read_id);
CREATE INDEX read_log_by_actor ON read_log (actor_id, read_id);
COMMIT;
