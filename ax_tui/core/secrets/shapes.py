"""Secrets that their own shape gives away, each with the hints of which it must hold one."""

from ax_tui.core.secrets.values import Look

# The hints, the pattern, and the least that its match, or its group `secret`, must look like.
Rule = tuple[tuple[str, ...], str, Look]

_PREFIXES = """ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- glsa_ glc_ sk_live_ sk_test_
    rk_live_ rk_test_ whsec_ xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xoxd- xapp- AIza ya29. GOCSPX- npm_ hf_ gsk_
    dop_v1_ doo_v1_ dor_v1_ pypi-Ag shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- lin_api_ ntn_ sbp_
    sb_secret_ dckr_pat_ hvs. hvb. dp.pt. dp.st. pscale_tkn_ pscale_pw_ xai- pplx- r8_ nvapi- tskey-
    sntrys_ sntryu_ PMAK- NRAK- ATATT rubygems_ figd_ fo1_ fm2_ xkeysib- lsv2_ pcsk_ tvly- sqp_ squ_
    AGE-SECRET-KEY- AKCp LTAI ops_eyJ pul- rnd_ nfp_ CCIPAT_ bkua_ cfpat- 1//0""".split()


def _prefixed(prefix: str) -> Rule:
    # Starting with the literal lets the engine skip ahead to it.
    start = prefix.replace(".", r"\.")
    is_also_a_word = len(prefix) < 5 and not prefix.startswith("gh")
    edge = rf"(?<!\w{start})(?![a-z\d]+(?:[_-][a-z\d]+){{3}})" * is_also_a_word
    return (
        (prefix,),
        rf"{start}{edge}(?=[\w-]{{16}})[\w-]++(?:[+/][\w+/-]*+=++)?",
        Look.MIXED if is_also_a_word else Look.WORDS,
    )


SHAPES: tuple[Rule, ...] = (
    *map(_prefixed, _PREFIXES),
    (("AKIA", "ASIA"), r"A[KS]IA[0-9A-Z]{16}(?![0-9A-Za-z])", Look.WORDS),
    (("sk-",), r"sk-(?<![A-Za-z0-9]sk-)[\w-]{20,}", Look.MIXED),
    (("sk_",), r"sk_(?<!\wsk_)[A-Za-z0-9]{24,}", Look.RANDOM),
    (("dapi",), r"dapi[0-9a-f]{32}", Look.MIXED),
    (("key-",), r"key-(?<![\w-]key-)[0-9a-f]{32}\b", Look.MIXED),
    (("SG.",), r"SG\.[\w-]{16,}+\.[\w-]{16,}", Look.MIXED),
    (("eyJ",), r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*", Look.HARMLESS),
    ((":AA",), r":(?<=\d{8}:)(?P<secret>AA[\w-]{30,})", Look.MIXED),
    (("8Q~",), r"(?<![\w~.-])[\w~.-]{3}8Q~[\w~.-]{30,}", Look.HARMLESS),
    (("$2a$", "$2b$", "$2y$"), r"\$2[aby]\$\d\d\$[\w./]{53}", Look.HARMLESS),
    (("LS0tLS1CRUdJTi",), r"LS0tLS1CRUdJTi(?!BDRVJU|BQVUJM)[\w+/=]{40,}", Look.HARMLESS),
    (
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----(?=[\s\S]{0,200}?[\w+/]{16})"
        r"[\s\S]*?(?:-----END [A-Z ]*-----|\Z)",
        Look.HARMLESS,
    ),
    (  # The end of one whose start was cut off.
        ("private key-",),
        r"(?m)^(?P<secret>(?>(?:[ \t]*+[A-Za-z0-9+/=]{16,}+ ?\n){1,200})[ \t]*+[A-Za-z0-9+/=]*+ ?\n?)"
        r"[ \t]*+-----END [A-Z ]*PRIVATE KEY-----",
        Look.HARMLESS,
    ),
    (
        ("private-lines:",),
        r"Private-Lines: \d+ ?\n(?P<secret>(?>(?:[\w+/=]++ ?\n)+))",
        Look.HARMLESS,
    ),
    (
        ("hooks.slack.com", "hooks.zapier.com"),
        r"hooks\.(?:slack|zapier)\.com/\w+/(?P<secret>[\w/]+)",
        Look.MIXED,
    ),
    (
        ("/webhook", "/hook/"),
        r"/(?:webhooks?(?:b2)?|hook)/(?:\d+/)?(?P<secret>[\w@-]{20,}+(?>(?:/[\w@-]++)*))(?!\.\w)",
        Look.RANDOM,
    ),
    (  # A key in place of a resource: right after an API's version, or on an RPC host.
        ("://",),
        r"://(?:[\w.-]{1,100}+(?::\d+)?(?:/[\w-]{1,30}){0,2}/v\d"
        r"|(?=[\w.-]{0,100}(?:rpc|mainnet|testnet|node\.))[\w.-]{1,100}+(?:/[a-z_-]{1,30})?(?<!/tx)(?<!/block))"
        r"/(?!0x)(?P<secret>[\w-]{20,100}+)/?(?![\w/-]|\.\w)",
        Look.RANDOM,
    ),
    (("django-insecure-",), r"django-insecure-[^\s\"'`]{20,}", Look.WORDS),
    (("://",), r"://(?P<secret>[\w-]{20,}+)(?::[\w-]{0,20})?@", Look.MIXED),
    (("@tcp(",), r":(?P<secret>[^\s:\"']{4,100})@tcp\(", Look.WORDS),
    (
        ("sig=", "signature=", "key=", "auth=", "code="),
        r"[?&](?i:sig|[\w-]{0,30}signature|key|auth|code)=(?P<secret>[\w%+/=.~-]{14,})",
        Look.MIXED,
    ),
    (("bearer ",), r"(?i:bearer) +(?P<secret>[\w.~+/=|-]{8,})", Look.MIXED),
    (
        ("authorization",),
        r"(?i:authorization)[\\\"'\]]{0,3} ?[:=,] ?[\\\"']{0,2}[A-Za-z-]{3,12} (?P<secret>[\w.~+/=:-]{8,})",
        Look.MIXED,
    ),
    (
        ("cookie",),
        r"(?i:cookie)(?:[\"']?: *[\"']?|(?<=--cookie) [\"']?)(?P<secret>[\w.-]{1,60}=[^\n\"']{8,})",
        Look.WORDS,
    ),
)
