"""Places that give a secret away: a program's flag or operand, a part of a URL, a field of a file.

Release 0.1.0 knew none of these, so a ledger or an export may hold such a secret in the clear.
Every repetition is possessive or bounded, so that no input makes a search slower than linear.
"""

from collections.abc import Callable

from kronicle_shims.secrets.values import is_chosen, is_password, is_random


class Place:
    """Tried only on text that holds one of the `triggers`, in any case.

    Each pattern is searched for in the last group of the one before it. The last one's group is the secret, if it
    `looks` like one.
    """

    def __init__(self, name: str, triggers: str, looks: Callable[[str], bool], *patterns: str) -> None:
        self.name, self.triggers, self.looks, self.patterns = (
            name,
            triggers.lower().split("|"),
            looks,
            patterns,
        )


_VALUE = r"""(?:\\?["'])?((?<=')[^'\n]{1,500}+(?=')|(?<=")[^"\n\\]{1,500}+(?=\\?")|[^\s"'`\\]++)"""
_WORD = r"""(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+'|\S{1,200}+)[ \t]++"""
_OPTIONS = r"(?:-\S{1,40}+[ \t]++){0,9}+"
_LABEL_ENDS = r"[*`\" ]{0,4}+[:=][*`\"' ]{0,9}+"
_SECRET_NAME = r"(?i:token|secret|password|(?:api|access|secret)[ _-]?key)"
_READS_STDIN = (
    "-stdin|--with-token|sudo -S|chpasswd|kinit|luksOpen|passphrase-fd"
    "|secret create|secret set|secret put|secrets create|secrets versions add"
)


def _in_command(commands: str, place: str, looks: Callable[[str], bool] = is_password) -> Place:
    """`place` is what stands before the secret, after one of the commands and before that command's end."""
    rest = r"((?:\\\n|'[^'\n]{0,200}+'|(?!&&| [|&] |; )[^\n`]){0,600}+)"
    names = commands.replace(" |", "|").rstrip()  # A final space keeps a short name from firing too often.
    return Place(
        "password", commands, looks, rf"(?<!\w)(?:{names})[\w.]{{0,12}}+(?=\s){rest}", place + _VALUE
    )


def _flag(commands: str, flags: str, before: str = "", looks: Callable[[str], bool] = is_password) -> Place:
    """A flag of one letter may touch its value. `before` is a part of the value that is no secret."""
    return _in_command(commands, rf"\s(?:{flags})(?:[ \t]++|=|(?<=\s-\w)){before}", looks)


def _operand(commands: str, after: int) -> Place:
    return _in_command(commands, rf"^[ \t]++{_OPTIONS}(?:{_WORD}){{{after}}}(?![a-z_]++=\w)")


_USER = r"""["']?[^\s:%,"']{1,100}+[:%,]"""
PLACES = (
    _flag("redis-cli|valkey-cli|keydb-cli|redis-benchmark", "-a|--pass"),
    _flag("sqlcmd|mssql-cli|bcp|osql|tsql|isql|mosquitto_pub|mosquitto_sub|ipmitool|unzip|zip", "-P|--pw"),
    _flag(
        "mongo|mariadb|cqlsh|cypher-shell|beeline|rabbitmqadmin|twine|rdesktop|useradd|usermod|7z|unrar", "-p"
    ),
    _flag("nerdctl login|buildah login|skopeo login|oras login|auth login|cf login|fly login", "-p"),
    _flag("ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami|ldappasswd|slappasswd", "-w"),
    _flag("ldappasswd|slappasswd", "-s"),
    _flag("keytool|jarsigner", r"-(?:src|dest)?(?:store|key)pass|-new"),
    _flag("openssl", "-k"),
    _flag("snmpwalk|snmpget|snmpset", "-[AXc]"),
    _flag("unlock-keychain|create-keychain|add-generic-password|add-internet-password", "-[pw]"),
    _flag("plink|pscp|putty", "-pw"),
    _flag("nuget push", "-k"),
    _flag("ssh-keygen", "-[NP]"),
    _flag("tailscale", "--auth-?key"),
    _in_command("freerdp|xfreerdp", r"\s/p:"),
    _in_command("net use", r"\s/(?i:user):\S{1,99}+[ \t]++"),
    _in_command("redis-cli|valkey-cli", r"\s(?i:auth)[ \t]++(?:[a-z]{1,40}+[ \t]++)?"),
    # A setting's name and its value, as two operands.
    _in_command("config |configure set|env:set|setx|setenv", rf"{_SECRET_NAME}[\"']?[ \t]++", is_chosen),
    _flag("smbclient|rpcclient|lftp|etcdctl|curl", "-U|--proxy-user|-u|--user", _USER),
    _flag("http |https |xh ", "-a|--auth", _USER),
    _flag("secret set|secretsmanager|put-parameter", "--body|-b|--value|--secret-string", looks=is_chosen),
    _flag("create secret", "--from-literal", r"""["']?[\w.-]{1,200}+=""", is_chosen),
    _in_command("secrets set|kv put|kv patch", r"\s[\w.-]{1,200}+=", is_chosen),
    _in_command("openssl", r"[\s\"']pass:"),
    Place(
        "password",
        "sqlplus|expdp|impdp|oracle:",
        is_password,
        r"(?:sqlplus|expdp|impdp|oracle:\w++)[: ](?:-\w++ )?\w++/([^\s@]++)",
    ),
    _in_command("mysqladmin", r"\spassword[ \t]++"),
    _in_command(
        "htpasswd", rf"^[ \t]++(?=-\w{{0,9}}b|-\w++ -\w{{0,9}}b){_OPTIONS}(?:{_WORD}(?![#>|])){{1,3}}"
    ),
    _operand("vault login|operator unseal|requirepass|masterauth|ConvertTo-SecureString", 0),
    _operand("add_user|change_password|wpa_passphrase|net user|config set --secret", 1),
    _operand("mosquitto_passwd", 2),
    _operand("mc alias set", 3),
    Place(
        "password",
        _READS_STDIN,
        is_password,
        rf"(?:echo|printf)[ \t]++{_OPTIONS}(?:[\"']?%s(?:\\n)?[\"']? )?(?:[\"']?\w{{1,40}}+:)?{_VALUE}"
        rf"[\"']?[ \t]*+\|[^\n|]{{0,300}}?(?:{_READS_STDIN})",
    ),
    Place("password", "<<<", is_password, rf"(?:{_READS_STDIN})[^\n<]{{0,300}}+<<<[ \t]*+{_VALUE}"),
    # A line of .pgpass.
    Place(
        "password",
        "543|6432:|26257:|25060:|:*:|pgpass",
        is_password,
        rf"(?<![\w.*:/-])[\w.*-]{{1,200}}+:(?:\d{{4,5}}+|\*):[\w*.-]{{1,99}}+:[\w*.@-]{{1,99}}+:{_VALUE}",
    ),
    Place(
        "password",
        "cred|login|user/pass|username/pass|user:pass",
        is_chosen,
        rf"(?i:credentials?|creds|login|user(?:name)?[/:]pass(?:word)?){_LABEL_ENDS}"
        rf"[\w.@-]{{1,100}}+`?(?::| / |/(?![^\s/]{{0,99}}+/))`?{_VALUE}",
    ),
    Place(
        "secret_assignment",
        "unseal|recovery|backup code",
        is_random,
        rf"(?i:(?:unseal|recovery|backup)[ _-](?:key|code|share)s?[ _#]{{0,2}}+\d{{0,3}}+){_LABEL_ENDS}{_VALUE}",
    ),
    # A table's row that begins with the secret's name.
    Place(
        "table_cell",
        "token|secret|password|key",
        is_chosen,
        rf"(?m)(?:^\||<t[hd]>)[\w *`-]{{0,40}}?{_SECRET_NAME}[ *`]{{0,40}}+(?:\||</t[hd]>\s{{0,40}}+<td>)[ `]{{0,40}}+"
        r"([^\s`|<]++)[ `]{0,99}+[|<]",
    ),
    Place(
        "cookie",
        "cookie",
        is_random,
        r"(?i:cookie)[\"']?[: ][^\n=]{0,60}+(=[^\n]{1,4000}+)",
        r"=([^\s;\"'`]++)",
    ),
    # Each manifest, if it is a Secret; its data; each value.
    Place(
        "kubernetes_secret",
        'kind: secret|"kind": "secret"|kind: "secret"',
        is_chosen,
        r"(?m)((?:^(?![ \t>]*+(?:---|```|~~~)).*+\n?)++)",
        r"(?s)\A(?=.*?kind\"?: \"?Secret\b)(.++)",
        r"(?m)^([ >]*+)\"?(?:data|stringData)\"?: *+\{?\n((?:\1 .*+\n?)++)",
        r"(?m)^[ >]++\"?[\w.-]++\"?: ++" + _VALUE,
    ),
    Place("url_credentials", "@", is_random, r"://([\w%.~-]{12,200}+)@"),
    # A password that holds a `/` or an `@`, and Go's form of a database's address.
    Place(
        "url_credentials", "@", is_chosen, r"://[\w.%-]{1,200}+:(?!\d++[/?#])([^\s\"<>`]{1,500})@[\w\[$<{]"
    ),
    Place("url_credentials", "@tcp(|@unix(", is_password, r"\w:([^\s\"'`:]{1,200})@(?:tcp|unix)\("),
    Place(
        "url_credentials",
        "sig=|signature=|key=|auth=",
        is_random,
        r"[?&](?i:sig|(?:x-\w{1,9}-)?signature|key|auth)=([\w%+/=-]++)",
    ),
    Place(
        "url_credentials",
        "infura.io|alchemy.com",
        is_random,
        r"(?:infura\.io|alchemy\.com)/(?:ws/)?v\d/([\w-]++)",
    ),
    Place("webhook", "/bot", is_random, r"/bot\d{5,12}+:([\w-]{12,}+)"),
    Place(
        "webhook",
        "hook|/key/|/token|/secret/|/trigger|/integration|/push/|ping",
        is_random,
        r"://(?:(?:hooks|hc-ping|[\w-]{1,60}+\.webhook)\.[\w.-]{1,99}+"
        r"|[^\s\"'`<>]{1,200}?/(?i:(?:web|incomingweb|build_|deploy_)?hooks?|key|tokens?|secret|trigger|integrations?|push|ping))"
        r"(?![^\s]{0,200}?/(?:commit|blob|tree)/)(/[^\s\"'`<>#)]{1,500}+)",
        r"[/@=]([\w%+-]++)",
    ),
)
