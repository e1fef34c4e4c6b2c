-- A store as format 1 wrote it. Never edit this file: a new format gets one of its own.
PRAGMA application_id = 1802661742;
PRAGMA user_version = 1;
PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE actors (
    actor_id TEXT PRIMARY KEY, host TEXT NOT NULL, active_at BIGINT NOT NULL, ended BIGINT NOT NULL,
    expects TEXT NOT NULL, notes TEXT NOT NULL, digest TEXT NOT NULL, seal TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "actors" VALUES('fresh','',1798184101815,0,'','','f2a3cd1d81f2ba6ef5feca830d9fa69a','94797220986542b49f5f7e173a6a5aad');
INSERT INTO "actors" VALUES('stale','',1798184101540,0,'','','ff960a1279a1cf549a57e533b22f536e','0324e91148755cbb516033a2b634ba3a');
CREATE TABLE blocks (
    seq INTEGER PRIMARY KEY, block_id TEXT NOT NULL UNIQUE, doc_id TEXT NOT NULL, revision BIGINT NOT NULL,
    ordinal BIGINT NOT NULL, kind TEXT NOT NULL, level BIGINT NOT NULL, heading_path TEXT NOT NULL,
    content TEXT NOT NULL, content_hash TEXT NOT NULL, derived_from TEXT NOT NULL, status TEXT NOT NULL,
    successor TEXT, reason TEXT, ended_seq BIGINT);
INSERT INTO "blocks" VALUES(2,'bf00e361-216e-4f76-b159-a3d2c82c7edc','4b87c21c-794a-42dc-8697-0e1fb0a4c866',1,0,'heading',1,'["Deploy"]','Deploy','4c7a5cb4cf65a6283d8947661bb1e6db30a298374213181a14553e37d1df78ad','','live',NULL,NULL,NULL);
INSERT INTO "blocks" VALUES(3,'3e499047-6e2e-4440-9148-8cce7d1f43d4','4b87c21c-794a-42dc-8697-0e1fb0a4c866',1,1,'paragraph',0,'["Deploy"]','Deploys go to prod-a first.','0855567ea713a3b8fccd94532a30f6c27ef0dc222b59b8d4c2f5e1a91495b9fc','','superseded','b9ec372a-20d0-4e65-bc9f-f96db1dab711','replaced in revision 2',8);
INSERT INTO "blocks" VALUES(4,'8a680991-e634-461d-80c5-4480c25ede20','4b87c21c-794a-42dc-8697-0e1fb0a4c866',1,2,'heading',2,'["Deploy","Rollback"]','Rollback','6fb7b38b47b1219601a8709da971330d2bf87a48c4b37f1e522c984ebf87ba52','','live',NULL,NULL,NULL);
INSERT INTO "blocks" VALUES(5,'4af6ceb6-fda6-4b6e-bba9-d14f179d3aa5','4b87c21c-794a-42dc-8697-0e1fb0a4c866',1,3,'paragraph',0,'["Deploy","Rollback"]','Run undo.','2d7357e778643ec37f340f4a49cd062e79f1879bef89382095d03c3e157ca42c','','live',NULL,NULL,NULL);
INSERT INTO "blocks" VALUES(7,'b9ec372a-20d0-4e65-bc9f-f96db1dab711','4b87c21c-794a-42dc-8697-0e1fb0a4c866',2,1,'paragraph',0,'["Deploy"]','Deploys go to prod-b first.','08dee9e94a2d5dd3fabcc81306b81611f4800ecf846a93171023053c4d291597','','live',NULL,NULL,NULL);
CREATE TABLE checkpoints (checkpoint_id TEXT PRIMARY KEY, to_seq BIGINT NOT NULL, record TEXT NOT NULL);
INSERT INTO "checkpoints" VALUES('31d38ea3-2477-42e2-821a-da1e3291b021',10,'{"checkpoint_id": "31d38ea3-2477-42e2-821a-da1e3291b021", "from_seq": 1, "to_seq": 10, "leaf_count": 10, "root": "5c751e9f6a72ce0a729cae969b704f050b0b68eb76d5373c891c9b6919f1e4bb", "key_id": "ed25519-77c1b837a344bba0", "signature": "4nHdY7sNQfGwEkTWXC6yCrmPkEMsVnTL5t8gjgVU+MtgtGnPNaLUxfiTp3DXj9ed8GDGgPcVDWcwJS7lK26mDA==", "created_at": "2026-12-25T07:35:02.060Z"}');
CREATE TABLE documents (
    doc_id TEXT PRIMARY KEY, slug TEXT NOT NULL, title TEXT NOT NULL, revision BIGINT NOT NULL,
    seq BIGINT NOT NULL, markdown_hash TEXT NOT NULL, state TEXT NOT NULL, path TEXT NOT NULL,
    root TEXT NOT NULL, git_dir TEXT NOT NULL, origin TEXT NOT NULL, has_lineage BIGINT NOT NULL,
    details TEXT NOT NULL, updated_at TEXT NOT NULL, seal TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "documents" VALUES('4b87c21c-794a-42dc-8697-0e1fb0a4c866','deploy','deploy',2,6,'5bd0533068ae4b24fff1533259e936d4dd68f9eea93d2bc387068fdb448d3613','stored','','','','',0,'{}','2026-12-25T07:35:01.813Z','96a4dde092ff1ae5c7768dee5fd8f042');
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, event_type TEXT NOT NULL, actor_id TEXT NOT NULL, occurred_at TEXT NOT NULL, version_of TEXT,
    body TEXT NOT NULL, nonce TEXT NOT NULL, prev_hash TEXT NOT NULL, this_hash TEXT NOT NULL,
    idempotency_key TEXT);
INSERT INTO "events" VALUES(1,'document.put','stale','2026-12-25T07:35:01.539Z','4b87c21c-794a-42dc-8697-0e1fb0a4c866','{"actor_id":"stale","event_id":"14e82a80-7d36-431e-aa67-ff2f04fc350f","event_type":"document.put","occurred_at":"2026-12-25T07:35:01.539Z","payload":{"block_ids":["bf00e361-216e-4f76-b159-a3d2c82c7edc","3e499047-6e2e-4440-9148-8cce7d1f43d4","8a680991-e634-461d-80c5-4480c25ede20","4af6ceb6-fda6-4b6e-bba9-d14f179d3aa5"],"carried":[],"doc_id":"4b87c21c-794a-42dc-8697-0e1fb0a4c866","markdown":"# Deploy\n\nDeploys go to prod-a first.\n\n## Rollback\n\nRun undo.\n","markdown_hash":"6a79eb6dea45391084587107174e074ace9704e10a1b858d9481d41da83dad90","revision":1,"slug":"deploy","title":"deploy"}}','40579052404baf79cb8d6180e128885b','82e2f801fe92b883565ca82840049af743d916682007b0345395f067266e0382','84b5cad12e07c9e0afdd6cf3891390eec33fcca04b6ca4a2c948f7709bca4f7e',NULL);
INSERT INTO "events" VALUES(2,'block.created','stale','2026-12-25T07:35:01.539Z',NULL,'{"actor_id":"stale","event_id":"2d49bc14-0801-4b8f-b90d-a0e7d3422cd0","event_type":"block.created","occurred_at":"2026-12-25T07:35:01.539Z","payload":{"block_id":"bf00e361-216e-4f76-b159-a3d2c82c7edc","content":"Deploy","content_hash":"4c7a5cb4cf65a6283d8947661bb1e6db30a298374213181a14553e37d1df78ad","doc_id":"4b87c21c-794a-42dc-8697-0e1fb0a4c866","doc_slug":"deploy","heading_path":["Deploy"],"kind":"heading","level":1,"ordinal":0,"revision":1}}','d9dd04235d820c7f48b058c53527324d','84b5cad12e07c9e0afdd6cf3891390eec33fcca04b6ca4a2c948f7709bca4f7e','4d5f1d4fa16338091110a5fe17b30a87e0e030f18612ba3dbe883560c6ee808f',NULL);
INSERT INTO "events" VALUES(3,'block.created','stale','2026-12-25T07:35:01.539Z',NULL,'{"actor_id":"stale","event_id":"53a9d245-4932-4e28-b75a-dfa892268f00","event_type":"block.created","occurred_at":"2026-12-25T07:35:01.539Z","payload":{"block_id":"3e499047-6e2e-4440-9148-8cce7d1f43d4","content":"Deploys go to prod-a first.","content_hash":"0855567ea713a3b8fccd94532a30f6c27ef0dc222b59b8d4c2f5e1a91495b9fc","doc_id":"4b87c21c-794a-42dc-8697-0e1fb0a4c866","doc_slug":"deploy","heading_path":["Deploy"],"kind":"paragraph","level":0,"ordinal":1,"revision":1}}','74d078b178acb6e4aae519f7cb9952aa','4d5f1d4fa16338091110a5fe17b30a87e0e030f18612ba3dbe883560c6ee808f','f3287e6437c4d8e58fcfd3c105f67f358945eb520f8becb45b196c368b690908',NULL);
INSERT INTO "events" VALUES(4,'block.created','stale','2026-12-25T07:35:01.539Z',NULL,'{"actor_id":"stale","event_id":"692ffab3-0692-48c3-bcdf-2669ccbfc093","event_type":"block.created","occurred_at":"2026-12-25T07:35:01.539Z","payload":{"block_id":"8a680991-e634-461d-80c5-4480c25ede20","content":"Rollback","content_hash":"6fb7b38b47b1219601a8709da971330d2bf87a48c4b37f1e522c984ebf87ba52","doc_id":"4b87c21c-794a-42dc-8697-0e1fb0a4c866","doc_slug":"deploy","heading_path":["Deploy","Rollback"],"kind":"heading","level":2,"ordinal":2,"revision":1}}','e96f2d4282269e7d85d384b8b8b6c41e','f3287e6437c4d8e58fcfd3c105f67f358945eb520f8becb45b196c368b690908','8ee4b3bbdbec2e82855e9f84b4014caf1456ba4ec87e03e521db78a58a1ae747',NULL);
INSERT INTO "events" VALUES(5,'block.created','stale','2026-12-25T07:35:01.539Z',NULL,'{"actor_id":"stale","event_id":"83897bc0-d810-40ff-a5d6-2ccbe91932d0","event_type":"block.created","occurred_at":"2026-12-25T07:35:01.539Z","payload":{"block_id":"4af6ceb6-fda6-4b6e-bba9-d14f179d3aa5","content":"Run undo.","content_hash":"2d7357e778643ec37f340f4a49cd062e79f1879bef89382095d03c3e157ca42c","doc_id":"4b87c21c-794a-42dc-8697-0e1fb0a4c866","doc_slug":"deploy","heading_path":["Deploy","Rollback"],"kind":"paragraph","level":0,"ordinal":3,"revision":1}}','3cfa2e83d328bf2d718513524001c62e','8ee4b3bbdbec2e82855e9f84b4014caf1456ba4ec87e03e521db78a58a1ae747','ce268e97cbcf20f585a6b20ae1c8153c4e8934cf265a98e5b1d5a6b6a094965e',NULL);
INSERT INTO "events" VALUES(6,'document.put','fresh','2026-12-25T07:35:01.813Z','4b87c21c-794a-42dc-8697-0e1fb0a4c866','{"actor_id":"fresh","event_id":"2bda27fa-886a-4148-a760-0081ecf805ec","event_type":"document.put","occurred_at":"2026-12-25T07:35:01.813Z","payload":{"block_ids":["bf00e361-216e-4f76-b159-a3d2c82c7edc","b9ec372a-20d0-4e65-bc9f-f96db1dab711","8a680991-e634-461d-80c5-4480c25ede20","4af6ceb6-fda6-4b6e-bba9-d14f179d3aa5"],"carried":[{"block_id":"bf00e361-216e-4f76-b159-a3d2c82c7edc","heading_path":["Deploy"],"ordinal":0},{"block_id":"8a680991-e634-461d-80c5-4480c25ede20","heading_path":["Deploy","Rollback"],"ordinal":2},{"block_id":"4af6ceb6-fda6-4b6e-bba9-d14f179d3aa5","heading_path":["Deploy","Rollback"],"ordinal":3}],"doc_id":"4b87c21c-794a-42dc-8697-0e1fb0a4c866","markdown":"# Deploy\n\nDeploys go to prod-b first.\n\n## Rollback\n\nRun undo.\n","markdown_hash":"5bd0533068ae4b24fff1533259e936d4dd68f9eea93d2bc387068fdb448d3613","revision":2,"slug":"deploy","title":"deploy"}}','50ac5112f1c6ded8f24191e76b3b0672','ce268e97cbcf20f585a6b20ae1c8153c4e8934cf265a98e5b1d5a6b6a094965e','f5118c980479e1558a09855eba5b95bc7b92794cf94e6deb72d976939180c1f8',NULL);
INSERT INTO "events" VALUES(7,'block.created','fresh','2026-12-25T07:35:01.813Z',NULL,'{"actor_id":"fresh","event_id":"cd1a42e2-1cb7-4a13-a4f3-01cc6b473f07","event_type":"block.created","occurred_at":"2026-12-25T07:35:01.813Z","payload":{"block_id":"b9ec372a-20d0-4e65-bc9f-f96db1dab711","content":"Deploys go to prod-b first.","content_hash":"08dee9e94a2d5dd3fabcc81306b81611f4800ecf846a93171023053c4d291597","doc_id":"4b87c21c-794a-42dc-8697-0e1fb0a4c866","doc_slug":"deploy","heading_path":["Deploy"],"kind":"paragraph","level":0,"ordinal":1,"revision":2}}','6d44e3d910b27a209c68b42f35749385','f5118c980479e1558a09855eba5b95bc7b92794cf94e6deb72d976939180c1f8','f2acd79e700b298cb7a44f4db5a4080f2dcdd66d44758fbd1e5e2accd6cba42c',NULL);
INSERT INTO "events" VALUES(8,'block.superseded','fresh','2026-12-25T07:35:01.813Z',NULL,'{"actor_id":"fresh","event_id":"dd78e96c-ca14-4a22-b1b2-14687e540664","event_type":"block.superseded","occurred_at":"2026-12-25T07:35:01.813Z","payload":{"block_id":"3e499047-6e2e-4440-9148-8cce7d1f43d4","change":"changed","doc_id":"4b87c21c-794a-42dc-8697-0e1fb0a4c866","doc_slug":"deploy","reason":"replaced in revision 2","revision":2,"successor_block_id":"b9ec372a-20d0-4e65-bc9f-f96db1dab711"}}','bb915a16616f7c11dc09666b7b658d7b','f2acd79e700b298cb7a44f4db5a4080f2dcdd66d44758fbd1e5e2accd6cba42c','693c1d98a3641733c197cb5ee175fa185b30e9d207aa2528fcd185832a6a08c7',NULL);
INSERT INTO "events" VALUES(9,'gate.acknowledged','user:ops','2026-12-25T07:35:01.891Z',NULL,'{"actor_id":"user:ops","event_id":"6add145b-ce16-42c5-abc1-bb22790bdfc9","event_type":"gate.acknowledged","occurred_at":"2026-12-25T07:35:01.891Z","payload":{"actor":"waived","actors":[],"documents":[],"project":null,"reason":"drill","through":8}}','0b946b3229ce8863bc2698986cfbc140','693c1d98a3641733c197cb5ee175fa185b30e9d207aa2528fcd185832a6a08c7','5a47f9f5f32421b53ba04bb7c6d6955a6a7c7b9801e5b5eec5a6fcb2df4a1341',NULL);
INSERT INTO "events" VALUES(10,'gate.frozen','user:ops','2026-12-25T07:35:01.963Z',NULL,'{"actor_id":"user:ops","event_id":"0107c4da-6b06-4685-b3c8-e84ee6bf3c82","event_type":"gate.frozen","occurred_at":"2026-12-25T07:35:01.963Z","payload":{"commands":["helm"],"ends":[],"project":null,"reason":"audit","until":null}}','861771abfcb346af8bb29ab598ae96ac','5a47f9f5f32421b53ba04bb7c6d6955a6a7c7b9801e5b5eec5a6fcb2df4a1341','e0ab6163536b3770c50aac8ee15a2c9c0f30103b1c1380fd5f6d6530ca3937ef',NULL);
CREATE TABLE head (seq BIGINT NOT NULL, hash TEXT NOT NULL, standing TEXT NOT NULL, seal TEXT NOT NULL);
INSERT INTO "head" VALUES(10,'e0ab6163536b3770c50aac8ee15a2c9c0f30103b1c1380fd5f6d6530ca3937ef','10','8a5d8df025eb5e98a5afe3fa4dffb059');
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "meta" VALUES('commits','5');
INSERT INTO "meta" VALUES('pruned_on','20812');
INSERT INTO "meta" VALUES('public_key:ed25519-77c1b837a344bba0','-----BEGIN PUBLIC KEY-----
MCowBQYDK2VwAyEAzolk4zLc72+PIoCTD1b98Bn7yOVXxkxeI030d8D843A=
-----END PUBLIC KEY-----
');
CREATE TABLE read_log (read_id INTEGER PRIMARY KEY, 
    actor_id TEXT NOT NULL, doc_id TEXT NOT NULL, facet TEXT NOT NULL, via TEXT NOT NULL, seq BIGINT NOT NULL,
    event_hash TEXT NOT NULL, view TEXT NOT NULL, settled TEXT NOT NULL, path TEXT NOT NULL,
    root TEXT NOT NULL, git_dir TEXT NOT NULL, origin TEXT NOT NULL, advisory BIGINT NOT NULL,
    notes TEXT NOT NULL, seal TEXT NOT NULL);
INSERT INTO "read_log" VALUES(1798184101540811,'stale','4b87c21c-794a-42dc-8697-0e1fb0a4c866','','put',1,'84b5cad12e07c9e0afdd6cf3891390eec33fcca04b6ca4a2c948f7709bca4f7e','','6a79eb6dea45391084587107174e074ace9704e10a1b858d9481d41da83dad90','','','','',0,'','ff960a1279a1cf549a57e533b22f536e');
INSERT INTO "read_log" VALUES(1798184101815112,'fresh','4b87c21c-794a-42dc-8697-0e1fb0a4c866','','put',6,'f5118c980479e1558a09855eba5b95bc7b92794cf94e6deb72d976939180c1f8','','5bd0533068ae4b24fff1533259e936d4dd68f9eea93d2bc387068fdb448d3613','','','','',0,'','f2a3cd1d81f2ba6ef5feca830d9fa69a');
CREATE TABLE reads (read_id BIGINT NOT NULL, 
    actor_id TEXT NOT NULL, doc_id TEXT NOT NULL, facet TEXT NOT NULL, via TEXT NOT NULL, seq BIGINT NOT NULL,
    event_hash TEXT NOT NULL, view TEXT NOT NULL, settled TEXT NOT NULL, path TEXT NOT NULL,
    root TEXT NOT NULL, git_dir TEXT NOT NULL, origin TEXT NOT NULL, advisory BIGINT NOT NULL,
    notes TEXT NOT NULL, PRIMARY KEY (actor_id, doc_id, facet)) WITHOUT ROWID;
INSERT INTO "reads" VALUES(1798184101815112,'fresh','4b87c21c-794a-42dc-8697-0e1fb0a4c866','','put',6,'f5118c980479e1558a09855eba5b95bc7b92794cf94e6deb72d976939180c1f8','','5bd0533068ae4b24fff1533259e936d4dd68f9eea93d2bc387068fdb448d3613','','','','',0,'');
INSERT INTO "reads" VALUES(1798184101540811,'stale','4b87c21c-794a-42dc-8697-0e1fb0a4c866','','put',1,'84b5cad12e07c9e0afdd6cf3891390eec33fcca04b6ca4a2c948f7709bca4f7e','','6a79eb6dea45391084587107174e074ace9704e10a1b858d9481d41da83dad90','','','','',0,'');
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
