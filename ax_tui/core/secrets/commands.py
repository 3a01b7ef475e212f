"""Secrets that have no name, but stand where a program, a call or SQL takes one."""

from collections.abc import Iterator

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.secrets.names import is_secret, strength_of
from ax_tui.core.secrets.shapes import Rule
from ax_tui.core.secrets.values import Look, Span

_WORD = (
    r"""(?:\\?["'])?(?P<secret>(?<=")[^"\n]{1,300}?(?=\\?")|(?<=')[^'\n]{1,300}+(?=')"""
    r"""|(?<!["'])(?!-)[^\s"'`;|]{1,300}+)"""
)
_STRING = r"""["'](?P<secret>[^"'\n]{1,300}+)["']"""
# Some of one command, which may go on after a backslash.
_MORE = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?"
_PORTS = r"[\"']?(?:[\d.-]+|\$\{?\w+\}?):[\d:-]+(?:/\w+)?(?![^\s\"'`])"
_READERS = r"password-stdin|with-token|sudo -S|passwd|secrets? (?:put|set|create)|login\b|passphrase-fd|kinit"


def _option(programs: str, option: str, least: Look = Look.WORDS) -> Rule:
    names = programs.split(",")
    return tuple(names), rf"(?:{'|'.join(names)}){_MORE}(?<= ){option}{_WORD}", least


PLACES: tuple[Rule, ...] = (
    _option("mysql,mariadb,7z ,7za ,rar ", rf"-p(?!{_PORTS})"),
    _option("mongosh,mongo ,mongodump,mongorestore,mongoexport,mongoimport, login ", rf"-p +(?!{_PORTS})"),
    (("sshpass",), rf"sshpass +-p *{_WORD}", Look.WORDS),
    _option("redis-cli,valkey-cli", "-a +"),
    _option("sqlcmd,bcp ,zip ,mosquitto_,ipmitool", "-P *"),
    _option("ldapsearch,ldapadd,ldapmodify,ldapwhoami,generic-password,internet-password", "-w +"),
    _option("openssl ", "(?:-k +|pass:)"),
    _option("ssh-keygen", "-[NP] +"),
    _option("secret set ", "(?:--body|-b|--value)[ =]"),
    _option("SecureString", "--value[ =]"),
    _option("smbclient", r"-U *[^\s%]{1,60}%"),
    _option("htpasswd ", r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:\S{1,200} ){1,2}"),
    _option("rabbitmqctl ", r"(?:add_user|change_password) \S{1,60} "),
    _option("lftp ", r"-u +[^\s,]{1,60},"),
    _option("sqlplus ,expdp ,impdp ", r"\w{1,60}/"),
    _option("net use ", r"/user:\S{1,80} +(?!/)"),
    (
        ("login", "creds", "credentials"),
        r"(?i:login|creds|credentials)(?: is| are|:) [\w.@-]{1,60}(?: / |[:/])(?P<secret>[^\s/\"'`,]{6,100}+)(?!/)",
        Look.MIXED,
    ),
    _option("-keychain ", "-p +"),
    (  # The key of a cipher or a signature.
        ("hmac", "fernet(", "aes.new(", "cipheriv(", "keyspec("),
        r"(?i:hmac(?:\.new)?|fernet|aes\.new|cipheriv|keyspec)\((?:[\"'][\w-]{1,16}[\"'], *)?b?" + _STRING,
        Look.RANDOM,
    ),
    _option("freerdp", "/p:"),
    _option("snmpwalk,snmpget", "-[AX] +"),
    (
        ("sign in ", "log in ", "login "),
        rf"(?i:sign in|log ?in) as \S{{1,80}} (?:with|using) (?![\w-]*[-_]){_WORD}",
        Look.MIXED,
    ),
    _option("vault login", "", Look.RANDOM),
    (("-SecureString",), rf"-SecureString +(?:-String +)?{_STRING}", Look.WORDS),
    (
        (" -u ", " --user", " --auth ", " -a ", "-user "),
        r" (?:-[ua]|--(?:proxy-)?user|--auth)[ =][\"']?[\w.@${}-]{0,80}:(?!\d{1,5}\b|/)(?P<secret>[^\s\"'`]++)",
        Look.MIXED,
    ),
    _option("curl ", r"(?:-u|--user)[ =]?[\"']?[^\s:\"']{1,80}:"),
    ((" -p ",), rf" (?:-[uU]|--user(?:name)?) \S{{1,80}} -[pP] (?!\d+:){_WORD}", Look.MIXED),
    (
        ("-stdin", "with-token", "sudo -S", "passwd", " secret ", " secrets ", "passphrase-fd"),
        rf"(?:echo|printf) +(?:-n +|[\"']?%s[\"']? +)?{_WORD}(?:\\?[\"'])?[\s\\]{{0,20}}\|{_MORE}(?:{_READERS})",
        Look.WORDS,
    ),
    (("<<<",), rf"(?:{_READERS}){_MORE}<<< *{_WORD}", Look.WORDS),
    (("identified ",), rf"(?i:identified (?:with \w{{1,40}} )?by)\s{{1,20}}{_WORD}", Look.WORDS),
    (
        ("auth(", "auth=(", "auth = (", "login(", "credential(", "credentials(", "authenticate(",
         "connect(", "connection(", "jwt."),
        r"(?i:auth ?=? ?|login|credentials?|authenticate|connect(?:ion)?|jwt\.\w{1,10})\("
        r"(?:(?:[\"'][^\"'\n]{1,200}[\"']|\w{1,30}), *){1,2}"
        + _STRING,
        Look.MIXED,
    ),
    ((":5432:",), r":5432:[\w*-]{1,60}:[\w*-]{1,60}:(?P<secret>\S++)", Look.WORDS),
    (
        (" as the pass", " as pass", " as the token", " as the api key", " as the secret", " is the pass"),
        r"(?<!\S)[`\"']?(?P<secret>[^\s`\"']{6,100}+)[`\"']? [ai]s (?:the |my )?(?:password|token|api key|secret)",
        Look.MIXED,
    ),
)  # fmt: skip

INSERT_HINT = "insert into"
_INSERT = lazy(r"(?i)insert into [^\s(]{1,80} ?\(([^()]{1,500})\)\s{0,20}values")
_ROW = lazy(r"[\s,]{0,20}\(((?>(?:'[^']{0,500}'|\([^()]{0,200}\)|[^'()]){1,500}))\)")
_CELL = lazy(r"\s*+(?:'([^']*+)'|(?>(?:\([^()]*+\)|[^,])+))")


def inserted_secrets(text: str) -> Iterator[Span]:
    """The values that SQL puts in a column that is named as a secret."""
    for insert in _INSERT.finditer(text):
        strengths = [strength_of(name.strip(' \n"`')) for name in insert[1].split(",")]
        at = insert.end()
        while any(strengths) and (row := _ROW.match(text, at)):
            at = row.end()
            for strength, cell in zip(strengths, _CELL.finditer(text, *row.span(1)), strict=False):
                if cell[1] and is_secret(strength, cell[1], is_literal=True):
                    yield cell.span(1)
