"""Tell a correction or a standing instruction from other talk, in the languages that ax knows.

Those are English, Chinese, Japanese, Spanish, German, French and Portuguese.
"""

import re
from functools import lru_cache

from ax_tui.core.findings import Rule
from ax_tui.core.language.words import NEGATION
from ax_tui.core.lazy_regex import lazy

# Anything longer is a specification or a paste, whose "never"s are about the task at hand.
MAX_PROMPT = 600
MAX_RULE = 160
# Words that leave it open, or tie it to the moment.
_HEDGE = lazy(
    r"\b(?:maybe|perhaps|i think|i guess|not sure|yet|(?:for|right) now|this (?:time|one)|today)\b",
    re.IGNORECASE,
)
_LEAD = r"(?:(?:and|also|but|ok|please|pls|important|note|remember|por favor|bitte|no|nein|non|não)[,:!]? +)*"
_STANDING = lazy(
    rf"^{_LEAD}(?:(?:you|we) (?:should|must|need to) )?(?:always|never)\b(?! ?(?:mind|is|was|has|had|seen|heard)\b)"
    r"|\byou (?:always|never) (?:need|have|should|must)\b"
    rf"|\bfrom now on\W*$|^{_LEAD}(?:from now on|(?:going forward|in (?:the )?future),|do(?:n['’]?t| not) ever"
    r"|a partir de (?:ahora|agora)|de ahora en adelante|ab (?:jetzt|sofort)|in zukunft|désormais|dorénavant"
    r"|à partir de maintenant|daqui (?:pra|para a) frente)(?!\w)"
    rf"|^{_LEAD}(?:siempre|nunca|jamás|sempre|immer|niemals|nie|toujours|jamais)\b"
    rf"|^{_LEAD}(?:usa|use|utiliza|verwende|benutze|nutze|utilise[sz]?|n['’]utilise[sz]?"
    rf"|ne \w+) (?:siempre|sempre|immer|nie|niemals|toujours|jamais)\b"
    r"|今後は|これからは|必ず.*(?:して|こと|ください)|常に.*(?:して|こと|ください)|二度と|絶対に.*ないで"
    r"|以後都|以后都|(?:^|[，,請请])(?:以後|以后|今後|今后)|永遠不要|永远不要|一律|務必|务必|每次都要|從現在|从现在",
    re.IGNORECASE,
)
# "Always getting a 500" and "siempre falla" report a fault, and order nothing.
_REPORT = lazy(
    rf"^{_LEAD}(?:always|never) (?!bring|ping|embed|seed|feed|proceed|exceed|need)"
    r"(?:\w+(?:ing|ed|[^su]s)|got|saw|ran|came|went|been|the same|an?|it)\b"
    rf"|^{_LEAD}(?:siempre|nunca|sempre|immer|nie|toujours|jamais) (?:me|se|que|wieder|noch|pas|hay|d[aá]"
    r"|(?:l[ae]|el|o|a|der|die|das) (?:m[êei]s?m[eoa]|gleiche)|fal[lh]a|funciona|sale|aparece|está|fica)\b"
    r"|以[後后]再|(?:总是|總是|一直).*(?:报错|報錯|失[败敗])",
    re.IGNORECASE,
)
_LASTING = lazy(
    r"\b(?:always|never(?! ?mind)|(?:every|each|next) time|from now on|in (?:the )?future|remember (?:to|that|this))\b",
    re.IGNORECASE,
)
_REBUTTAL = lazy(
    r"^(?:no+|nope|wrong|stop|wait|actually|nein|falsch|non|não|nao|errado|mal)\s*[,.!:;—–-]"
    r"|^(?:違う|違います|ちがう|いや|不對|不对|錯了|错了)",
    re.IGNORECASE,
)
_OPENER = lazy(
    r"^(?:(?:no+|nope|wrong|stop|wait|actually|nein|falsch|non|não|nao|errado|and|also|but|ok|please"
    r"|違う|違います|ちがう|いや|不對|不对|錯了|错了)\s*[,.!:;—–、，。]\s*|(?:and|also|but|please) "
    r"|\w+, (?=but )|one (?:more )?thing[,:]? )+",
    re.IGNORECASE,
)
_QUESTION = lazy(
    r"[?？]\s*$|^(?:why|what|how|is|are|does|did|should)\b|[吗嗎]$|ですか",
    re.IGNORECASE,
)
_SENTENCE_END = lazy(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
# A fence, a quotation, and the lines that a colon introduces are material to work on.
_MATERIAL = lazy(
    r"```.*?(?:```|\Z)|^>[^\n]*|:[ \t]*\n.*|(?<!\w)[\"“][^\"”]{20,}[\"”]", re.DOTALL | re.MULTILINE
)
_WORK_ON_TEXT = (
    r"(?:translate|proofread|rephrase|paraphrase|spell-?check|how (?:do|would) (?:you|i) say"
    r"|traduc(?:e|ir)|tradúce\w+|tradu[zi]\w*|übersetze?n?)\b"
)
# One that people speak. To translate into Rust is a task like any other.
_LANGUAGE = (
    r"(?:\w{2,}(?:ish|ese|ian|isch)|french|german|dutch|greek|czech|slovak|korean|arabic|hebrew|hindi|urdu"
    r"|bengali|punjabi|tamil|telugu|thai|malay|tagalog|filipino|farsi|swahili|afrikaans|icelandic|catalan"
    r"|welsh|latin|mandarin|deutsch|español|espanhol|ingl[eéê]s|franc[eéê]s|portugu[eéê]s|alem(?:án|ão)"
    r"|italiano|chino|japon[éê]s|anglais|français|allemand|espagnol)\b"
)
_THIS = r"(?: (?:this|these|esto|isto|ceci|das)(?: \w+)?)"
_INTO = (
    rf"(?: from \w+)? (?:in|to|into|from|ins|auf|al|en|para) (?:\w+ )?{_LANGUAGE}[^.?:\n]{{0,30}}"
)
_ASKING = rf"(?:^|(?<=[.!?] )){_LEAD}(?:(?:now|(?:can|could|would) you|please|help me),? +)*"
# What follows "Translate to German:" is not said to the agent, nor what precedes "Translate that".
_HANDED_TEXT = lazy(
    rf"(?P<request>{_ASKING}{_WORK_ON_TEXT}"
    r"(?:[^.:\n]{0,80}(?=:(?!//)| [\"“'‘«„])|[^.\n]{0,40}\b(?:following|below)\b(?! \S*/)[^.\n]{0,40}"
    rf"|{_THIS}?(?: please)?(?=[.?]?\s*\n)|{_THIS}?{_INTO}(?=[.?]\s|\n))"
    rf"|{_ASKING}(?:(?:put|say|render){_THIS}{_INTO}"
    rf"|(?:give me|i need|i want|write|provide) (?:an?|the) (?:{_LANGUAGE} )?translation"
    rf"(?: (?:of|for)(?:{_THIS}| the following))?(?:{_INTO})?(?:,? please)?)(?=[.?:]\s|\n)"
    r"|^[^\n。：:]{0,20}(?:翻[译譯訳]|[英和]訳|訳して)[^\n。：:]{0,20}(?=[：:\n「“]))(?s:.+)"
    rf"|\A(?s:.+)\n(?={_ASKING}{_WORK_ON_TEXT} (?:th(?:is|at)|(?:the )?(?:text )?above)\b[^\n:]{{0,40}}\Z)",
    re.IGNORECASE | re.MULTILINE,
)

_THING = r"`[^`\n]{1,60}`|(?<![\w./:@+-])[A-Za-z.][\w./:@+-]{0,60}(?<![.:])"
_THINGS = rf"(?:{_THING})(?: (?:{_THING})){{0,3}}?"
_USE = (
    r"\b(?:use|run|prefer|usa|utiliza|usar|verwende|benutze|nutze|nimm|utilise[sz]?|utilize)"
    r"(?: (?:always|immer|toujours|siempre|sempre|bitte))?"
)
_NOT = (
    r"(?:instead of|rather than|over|not|never|no|nicht|statt|anstatt|pas|au lieu de|não"
    r"|en (?:vez|lugar) de|em vez de)"
)
_PREFERENCES = tuple(
    lazy(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"(?:do(?:n['’]?t| not)|never|stop|no|não) (?:use|using|run"
        rf"|uses) (?P<over>{_THINGS})[,;.]? +(?:always )?{_USE} (?P<prefer>`[^`]+`|{_THING})",
        rf"{_USE} (?P<prefer>{_THINGS})(?: here)?,? (?:and )?{_NOT} (?:bare |plain )?(?P<over>{_THING})",
        rf"(?P<over>{_THING}) ?(?:ではなく|じゃなく)て?[、, ]*(?P<prefer>{_THING})",
        rf"(?:不要|别|別)(?:使)?用 ?(?P<over>{_THING})[，, ]*(?:请|請|要|改)*(?:使)?用 ?(?P<prefer>{_THING})",
        rf"用 ?(?P<prefer>{_THING})[，, ]*(?:不要|别|別|而不是|不是)(?:使)?用? ?(?P<over>{_THING})",
    )
)
_LONE_PREFERENCE = lazy(
    rf"(?:{_USE} |用 ?)(?P<prefer>{_THING})(?: (?:here|instead|please))?\W*$|(?P<before>{_THING}) ?を(?:必ず|常に)?使",
    re.IGNORECASE | re.ASCII,
)
_NOT_THINGS = frozenset("it this that them the a an those these one".split())


@lru_cache(maxsize=1)  # It is asked several times of each prompt.
def hands_over_text(prompt: str) -> bool:
    """Whether it gives the agent a text to translate or to polish."""
    return _HANDED_TEXT.search(prompt) is not None


def without_handed_text(prompt: str) -> str:
    return _HANDED_TEXT.sub(r"\g<request>", prompt) if hands_over_text(prompt) else prompt


def corrects(prompt: str) -> bool:
    """Whether it opens by saying no, or forbids something."""
    return bool(_REBUTTAL.match(prompt)) or _forbids(prompt)


def _forbids(text: str) -> bool:
    return NEGATION.match(text[:40].lower().removeprefix("do ")) is not None


def sets_a_rule(prompt: str) -> bool:
    return bool(lasting_sentences(prompt))


def lasting_sentences(prompt: str) -> list[str]:
    """Those that may be meant to hold from now on, for a writer to judge."""
    return [
        sentence
        for sentence in _sentences(prompt)
        if _is_standing(sentence) or (_LASTING.search(sentence) and not _REPORT.search(sentence))
        if not _QUESTION.search(sentence)
    ]


def rules_in(prompt: str, after_a_stop: bool = False) -> list[Rule]:
    """Each standing order, each "use X, not Y", and each ban or preference that answers the agent."""
    rules, answers = [], after_a_stop
    for sentence in _sentences(prompt) if len(prompt) <= MAX_PROMPT else []:
        answers |= _REBUTTAL.match(sentence) is not None
        text = _OPENER.sub("", sentence).rstrip(".!。！ ").removesuffix(":)").rstrip()
        if not 3 < len(text) <= MAX_RULE or _QUESTION.search(sentence) or _HEDGE.search(text):
            continue
        rule = Rule(text, _is_standing(sentence), *preference_in(text))
        if rule.is_standing or rule.over or (answers and (rule.prefer or _forbids(text))):
            rules.append(rule)
        answers = False
    return rules


def _sentences(prompt: str) -> list[str]:
    own = _MATERIAL.sub("", without_handed_text(prompt))
    parts = (each.strip(" -*•\t") for each in _SENTENCE_END.split(own))
    return list(filter(None, parts))


def _is_standing(sentence: str) -> bool:
    return _STANDING.search(sentence) is not None and not _REPORT.search(sentence)


def preference_in(text: str) -> tuple[str, str]:
    """What to use, and what not to. Either may be empty."""
    for pattern in _PREFERENCES:
        if found := pattern.search(text):
            prefer, over = (found[name].strip("`").lower() for name in ("prefer", "over"))
            return (
                (prefer, over)
                if _NOT_THINGS.isdisjoint([*prefer.split(), *over.split()])
                else ("", "")
            )
    found = None if NEGATION.search(text) else _LONE_PREFERENCE.search(text)
    prefer = (found["prefer"] or found["before"]).strip("`").lower() if found else ""
    return "" if prefer in _NOT_THINGS else prefer, ""
