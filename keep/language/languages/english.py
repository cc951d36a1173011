"""English. This file also says what each entry means; other languages give those that they can.

Patterns are regular expressions in lower case. Accents in them are optional in the text.
"""

LETTERS = "a-z"
FUNCTION_WORDS = """
    a an the this that these those some any each every all both other another such
    i me my mine myself you your yours he him his she her it its we us our they them their
    am is are was were be been being do does did done doing don doesn didn isn aren wasn won
    have has had having haven will would shall should can could may might must
    what when where which who whom whose why how whether
    of to in on at for with by from about as into onto over up out off than
    and or but if then so because while also too very just not no there here
    kind type sort
"""
"""They say nothing of a subject, and tell this language from others of its script."""

# Time

MONTHS = [
    *("jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?"),
    *("aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?"),
]
WEEKDAYS = [
    f"{day}|(?:(?<=by )|(?<=on )|(?<=due )|(?<=last )|(?<=next )|^(?=[a-z]+$))(?:{short})"
    for day, short in {
        "monday": "mon",
        "tuesday": "tues?",
        "wednesday": "wed",
        "thursday": "thu(?:rs?)?",
        "friday": "fri",
        "saturday": "sat",
        "sunday": "sun",
    }.items()
]
UNITS = {"day": "days?", "week": "weeks?|eow", "month": "months?|eom", "year": "years?"}
NUMBERS = [
    *("an?|one", "two|(?:a )?couple(?: of)?", "three|(?:a )?few", "four", "five", "six", "seven"),
    *("eight", "nine", "ten", "eleven", "twelve"),
]
NEAR_DAYS = {
    -2: "(?:the )?day before yesterday",
    -1: "yesterday|last night",
    0: "today|tonight|this (?:morning|afternoon|evening)|eod",
    1: "tomorrow|tmrw?",
    2: "(?:the )?day after tomorrow",
}
WHICH = {-1: "last|this past", 0: "this|this coming", 1: "next"}
_DAY = "{day}(?:st|nd|rd|th)?"
TIMES = {
    "date": [
        rf"(?:the )?{_DAY}\.? (?:of )?{{month}}(?:[.,]? {{year}})?",
        rf"{{month}}\.? (?:the )?{_DAY}(?!:\d)(?:,? {{year}})?",
        "{month}[.,]? (?:of )?{year}",
        "{month} (?:of )?{which} year",
        "(?:last|this|early|late|mid) {month}",
    ],
    "date?": ["{month}", "{year}"],
    "day of month?": [r"the {day}(?:st|nd|rd|th)(?! (?!at\b|and\b|to\b)[a-z])"],
    "weekday": ["(?:{which} )?{weekday}"],
    "weekday of week": ["{weekday},? (?:of )?{which} week", "{which} week,? (?:on )?{weekday}"],
    "near": ["{near}"],
    "whole": ["{which} (?!day){unit}(?<!s)"],
    "weekend": ["(?:{which}|the) weekend"],
    "end": [
        "(?:the )?end of (?:the |{which} )?{unit}",
        "(?:the )?end of {month}(?: {year})?",
        "(?=eo){unit}",
    ],
    "ago": ["{count} {unit} ago"],
    "from now": ["(?:with)?in {count} {unit}", "{count} {unit} from (?:now|today)"],
    "past": [
        "(?:the )?(?:last|past) {count} {unit}(?! of)",
        "(?:the last|(?:the |this )?past) {unit}(?! of)",
    ],
    "coming": ["(?:the )?(?:next|coming) {count} {unit}"],
    "no time": [
        "(?:every|each|every other) {weekday}",
        "the (?:next {unit}|last day)",
        "{which} {unit} of",
        "{day} may (?:be|have|not|need|still|also)",
    ],
}
"""Phrases by their meaning, as `dates/meanings.py` lists them. A space also matches a hyphen.

With `?`, a phrase is a time only after BEFORE_A_TIME or with a deadline's words.
"""
BEFORE_A_TIME = (
    r"\b(?:on|in|for|during|of|since|until|till|from|spring|summer|autumn|fall|winter) $"
)
BEFORE_A_VERSION = (
    r"(?:(?<![a-z])(?:v|version|openclaw(?: to| from)?)|graded?(?: from [\d.]+)? (?:to|from))"
    r"[ :@(`*]{0,3}$"
)
DEADLINE_BEFORE = r"\b(?:due(?: by| on)?|by|before|no later than|deadline(?::| is)?) $"
NOT_DUE_BEFORE = r"\b(?:from|since|of|dated|after) $"
NOT_DUE_AFTER = r"'s\b"
"""With these, a time in a task describes a thing: "the invoice from 2 March", "Friday's notes"."""
LOOKS_BACK = (
    r"\b(?:did|didn't|was|wasn't|were|had|went|came|got|made|said|told|saw|met|sent|took|wrote|ran"
    r"|built|bought|paid|spoke|left|ago|since|so far|recap|summar\w+|(?:have|has) (?:i|we|you|been)"
    r"|how (?:long|many (?:hours|days|weeks|months|years))"
    r"|(?!(?:schedul|plann|book|expect|suppos|mov|postpon|reschedul)ed)[a-z]{2,}[a-df-z]ed)\b"
)
LOOKS_AHEAD = (
    r"'ll\b|\b(?:will|won't|shall|going to|gonna|remind me(?!,? (?:wh|how))|needs? to|ha(?:ve|s) to"
    r"|must|should|due|upcoming|coming|agenda|(?:re)?schedule[ds]?|plan(?:s|ned|ning)?|let's|until"
    r"|what(?:'s|s| is) (?:on|up|happening)|(?:do|does) (?:i|we|\w+) have|am i|are we"
    r"|(?:booked|moved|postponed|set) (?:\w+ ){0,3}(?:for|to))\b"
)

# Tasks and promises

_THINGS = r"(?:items?|tasks?|work|actions?|things|stuff|list|loops|threads|issues|steps?)"
_SOON = (
    r"(?:tomorrow|tonight|(?:the )?(?:next|this|rest of the|coming) (?:week(?:end)?|session|sprint"
    r"|time|month|up)|(?:mon|tues|wednes|thurs|fri|satur|sun)day|later)"
)
TASKS = [
    r"\b(?:to ?dos?|next (?:steps?|actions?|up)|action (?:items?|points?|required|needed)"
    r"|follow ?ups|loose ends|still (?:open|to|pending|needed|outstanding|owed)|up next"
    r"|what(?:'s| is) (?:next|left|remaining)|carr(?:y|ied) ?(?:over|forward)|rolled over"
    r"|(?:don't|do not|not to) forget|to be done|not (?:yet )?(?:done|started|finished))\b",
    r"^(?:\w+ ){0,2}(?:pending|outstanding|remaining|unfinished|incomplete|unresolved|overdue"
    rf"|follow ?up|backlog|deferred|leftovers?)(?: \w+)??(?: {_THINGS})?"
    r"(?: (?:for|from|on|as|before|after|needed|required)\b.*)?$",
    rf"^(?:\w+ )?(?:open|upcoming|future|planned|active)(?: \w+)? {_THINGS}(?: \w+ .*)?$",
    r"^(?:my |our |open )?(?:next|open|reminders?|commitments?|promises?|promised|actions?|errands"
    r"|chores|fixme|tbd|later|on deck|coming up|owed|i owe|needs? (?:doing|attention|to do)"
    r"|must do|to (?:buy|check|fix|send|ask|call|review|finish|chase|follow up|investigate|verify)"
    r"|(?:waiting|awaiting)(?: .*)?|in progress|wip)$",
    rf"^(?:(?:\w+ )?(?:plans?|tasks|priorities|goals|agenda|focus|reminders) )?for {_SOON}$",
    r"^(?:tomorrow|next (?:week|session|time))(?:'s)?(?: (?:plans?|tasks|priorities|morning))?$",
    r"^before (?:the )?(?:launch|release|shipping|merg\w+|we|i)\b",
]
MAYBE_TASKS = (
    r"^(?:\w+(?:'s)? )?(?:tasks?|task list|plans?|priorities|checklist)$|^this week(?:end)?$"
)
"""Their bullets may as well tell of what was done."""
TEMPLATES = r"\b(?:templates?|boilerplate)\b|^(?:examples?|samples?|format)\b"
WORK_ON_A_TEMPLATE = r"\w templates? (?!for\b)\w"
RULES = (
    r"\b(?:learn(?:ed|t|ings)|lessons?|rules|principles|guidelines|boundaries|preferences"
    r"|habits)\b"
)
CHECKS = (
    r"\b(?:check ?lists?|checks|criteria|verif\w+|validation|review|guide|routine|daily|weekly)\b"
)
"""The boxes under it are ticked each time that something is done, and are no tasks."""
NO_TASKS = [
    r"(?<!be )(?<!not )(?<!yet )\b(?:done|completed?|finished|resolved|closed|cancell?ed"
    r"|dropped)\b",
    r"\b(?:notes?|decisions?|summary|context|background|risks?|ideas?"
    r"|blockers?|attendees|references?|links|observations|results?|status|questions"
    r"|how to|what happened|highlights|findings|archived?|log|facts|mood|someday|progress$)\b",
]
ALL_DONE = r"^\W*(?:done|completed|finished|closed)\b|\(\s*(?:all )?(?:done|complete)"
DONE = [
    r"^done\b[:\s-]",
    r"[(\[]\s*(?:done|completed?|finished|resolved|fixed|sent|paid|cancell?ed|dropped|no longer"
    r"|not needed|won't do)[^()]*[)\]]\W*$",
    r"(?:[-—–:→,;.|]|=>)\s*\**(?:already |all )?(?:done|completed|finished|resolved|cancell?ed)"
    r"(?:\W*$|[,(|]| [(|]| (?:on|at|today|yesterday|this|\d))",
]
NOTHING = [
    r"^\W*(?:none|nothing|n/?a|nil|tbd|tba|todo|no (?:\w+ ){0,2}(?:items?|tasks?|actions?|steps"
    r"|follow"
    r".?ups?|needed|required)|all (?:done|clear|caught up)"
    r"|see (?:above|below))\b(?!-)(?! \w+ing\b)",
    r"^\W*empty\W*$",
]
PLACEHOLDER = r"^(?:task|item|todo) ?[\da-c]?$|goes here|\byour \w+ here|^(?:example|e\.g\.)[:,]"
PAST = (
    r"^(?!(?:need|feed|seed|speed|embed|proceed|shred|promised|agreed|blocked)\b)"
    r"(?:\w+ed|sent|wrote|made|built|ran|did|got|paid|found|took|met|went|bought|had)\b"
)
_START = r"(?:^|[;:,—–] ?|\s-\s|\b(?:and|but|so|then) )"
_ALSO = r"(?:(?:still|also|really|just|then|now|definitely|do) )*"
REMINDER = [
    r"\bremind (?:me|her|him|them|us|you|the user|\w+(?= to))\b(?![,:]? (?:of|what|how|why"
    r"|who|which|where"
    r"|when))",
    rf"{_START}(?:please )?(?:(?:don't|do not|mustn't|must not) (?:let me )?forget|remember to"
    r"|note to self)",
]
PROMISE = [
    r"\b(?:i|we)(?:'ll| will| shall|(?:'m| am|'re| are) (?:going|planning|due|supposed) to"
    r"| (?:plan|intend|promise) to|(?:'ve| have) (?:got|yet) to) \w",
    rf"\b(?:i|we) {_ALSO}(?:need to|have to|must|should|ought to|gotta|owe)\b",
    rf"{_START}{_ALSO}(?:need to|have to|gotta|yet to|owe)\b",
    rf"(?:^|[;—–] ?|\s-\s){_ALSO}(?:will|must|should|going to|plan(?:ning)? to|needs to"
    r"|make sure to)"
    r" (?!you\b|i\b|we\b|the\b|it\b|is\b|was\b|and\b|has\b|\w+s\b(?<!ss)|\w+ed\b(?<!eed)"
    r"|\w+ is\b)\w",
    r"(?:^|\b(?:i|we|have|i've) )(?:also )?(?:promised|committed to|offered to|agreed to"
    r"|volunteered to)",
    r"\b(?:said|told \w+(?: \w+)?) (?:that )?(?:i|we)(?:'d|'ll| would| will)\b",
    r"\b(?:wants|needs|expects|would like) (?:me|us) to\b|\bis waiting (?:for|on) (?:me|my|us"
    r"|our)\b",
    r"^(?:the )?(?:user|owner) (?:still |also )?(?:needs|has|plans|promised) to\b",
    r"\bstill (?:needs?|has to|to (?:do|be))\b|\b(?:remains|yet) to be (?!seen)|\bneeds \w+ing\b",
]
WITH_A_DAY = [
    r"^let's\b|\basked (?:me|us) to\b|\b(?:needs?|has|have) to be \w+|\bmust be \w+ed\b",
    r"^(?:call|email|send|pay|book|ask|check|renew|submit|buy|order|follow up|chase|finish)\b",
]
"""Promises only where they name a day."""
NO_PROMISE = [
    r"^(?:if|unless|maybe|perhaps|whenever|in case|someday|one day)\b",
    r"\b(?:always|never|probably|maybe|from now on|going forward|no longer|no need|any ?more"
    r"|(?:every|each) (?:time|day|week|morning)|next time|used to|(?:was|were) going to|already"
    r"|(?:and|which) i did)\b",
    r"(?:'ll|\bwill|\bshould|\bmust|\bshall|going to) (?:\w+ly )?(?:not\b(?! forget)"
    r"|be (?!\w+ing\b|sure)"
    r"|see\b|have (?!to\b|a look|\w+ \w+ (?:ready|done)|(?:it|them) )|miss|love|like|know|bet|admit"
    r"|say\b|go with|stick|use\b|keep\b|stay|remain|work\b(?! on)|try my|do my best"
    r"|take (?:that|your)"
    r"|leave (?:it|that|you)|pass\b|manage|survive|remember|need (?!to)|let you know if|get there)",
    r"\b(?:have|need) to (?:say|admit|agree|be (?:more |less )?careful)|\b(?:don't|didn't|not|won't"
    r"|doesn't) (?:need|have) to\b",
    r"\b(?:he|she|they|[a-z]+(?<!\bi)(?<!\bwe)) (?:said|says|wrote|writes|replied)[:,]",
]
ERRAND = (
    r"\b(?:send|e-?mail|call|phone|text|pay|book|submit|order|renew|buy|reply|file|return|cancel"
    r"|schedule|follow up|get back to|pick up|drop off|owe|promised)\b"
)
"""In talk, where "I'll" is cheap, a promise with no day counts only if it is one of these."""
DEFERRED = r"\b(?:later|follow up|get back to you|check back|report back)\b"

# Decisions, learnings, and what a person is like

LEARNING_HEADING = (
    r"^(?:\w+ )?(?:lessons?(?: learn(?:ed|t))?|learn(?:ed|t|ings?)|takeaways?|gotchas?|til"
    r"|mistakes?)"
    r"(?: (?:today|made|for|from|and|to avoid)\b.*)?$|^(?:what|things) (?:i|we) (?:have )?learn"
    r"|^next time$|^what went wrong$"
)
DECISION_HEADING = r"^(?:\w+ )?(?:decisions?|decided)(?: made| today)?$"
PREFERENCE_HEADING = r"^(?:[\w']+ )?(?:preferences?|likes and dislikes)$"
LEARNING_WORDING = (
    r"(?:^|\b(?:i|we|i've|we've) )(?:have )?(?:learn(?:ed|t)|reali[sz]ed) (?:that|to|not"
    r"|the hard)"
    r"|\bthe lesson (?:is|was)\b|^next time,? (?:i|we|always|check|ask|use|run|don't)\b"
)
DECISION_WORDING = (
    r"(?<!not )(?<!n't )(?<!yet )(?<!be )\b(?:decided (?:to|on|that|against|not)|settled on"
    r"|opted (?:for|to)|agreed (?:on(?! the spot)|that)|chose \w+"
    r"|(?:we|i)(?:'ll| will|'re| are) go(?:ing)? with)\b"
)
PREFERENCE_WORDING = (
    r"\b(?:i|we) (?:\w+ly )?prefer\b|\b(?:prefers|dislikes|would rather|can't stand)\b"
    r"|^(?:the )?(?:user|owner) (?:likes|loves|hates|wants|doesn't like|does not like)\b"
)
UNSURE = [
    r"\b(?:if|unless|maybe|perhaps|might|suppose|imagine|pretend|used to|wish"
    r"|translate|for example|role-?play|claims?|according to)\b",
    r"\b(?:he|she|they|[a-z]+(?<!\bi)(?<!\bwe)) (?:said|says|wrote|told \w+|thinks)\b",
]
_OPENING = (
    r"(?:^|[,;:—] ?|\b(?:and|but|so|because|since|that|actually|btw|fyi|also|remember|well) )"
)
_I = rf"{_OPENING}i"
_REALLY = r"(?:(?:\w+ly|also|now|just|still|much|do|always) )*"
_PASSING = r"(?!(?:it|that|this|these|those|them|you|your|how|what|the|to (?:know|see|ask))\b)"
_WRITING = r"(?:reply|answer|respond|write|speak|talk|address me|format)"
_KIN = (
    r"(?:wife|husband|partner|son|daughter|mother|mum|mom|father|dad|sister|brother|dog|cat|boss)"
)
_DETAIL = (
    r"(?:name|birthday|time ?zone|e-?mail(?: address)?|(?:phone|mobile)(?: number)?|address"
    rf"|pronouns|job|native language|favou?rite \w+(?: \w+)?|{_KIN}'s (?:name|birthday))"
)
_TRADE = (
    r"(?:\w+ ){0,2}(?:\w{3,}(?:ist|cian|eer|per|cher|gner|ager)|nurse|doctor|student|lawyer|writer"
    r"|chef|architect|accountant|analyst|founder|consultant|programmer|freelancer|pilot|farmer)"
)

OWN_PERSONALITY = r"^(?:from now on,? )?your name (?:is|will be)\b|^i'll call you \w+\W*$"
OWN_STYLE = [
    rf"{_OPENING}(?:please )?(?:always|never) (?:{_WRITING}|use|give me|ask me|call me)\b",
    r"\bfrom now on\b(?!,? (?:i|we|my)\b)",
    r"\bkeep (?:your |the )?(?:answers|replies|responses|messages) \w+",
    r"\b(?:don't|do not|stop) us(?:e|ing) (?:emojis?|bullet|markdown|exclamation|jargon)",
    rf"{_I} {_REALLY}(?:prefer|like|want) (?:\w+ ){{0,2}}(?:answers|replies|responses)\b",
]
OWN_FACT = [
    rf"{_OPENING}my (?:new )?(?:{_DETAIL} (?:is|are)|{_KIN} is (?:called|named))\b",
    r"^(?:(?:please|just|you can) )*call me (?!(?:at|on|in|when|back|later|tomorrow|after|a)\b)"
    r"\w+(?: \w+)?\W*$",
    rf"{_I}(?:'m| am|'ve been)? (?:no longer |don't )?{_REALLY}"
    r"(?:(?:live|living|based) in|work(?:ing)? (?:at|for|as)|grew up in|was born|speak \w+)\b",
    rf"{_I}(?:'m| am) (?:no longer |not )?{_REALLY}(?:allergic|(?:an? )?(?:vegan|vegetarian"
    rf"|pescatarian|diabetic|coeliac|celiac)|\w+ intolerant|\w+-handed|colou?r.?blind|married"
    rf"|retired|\d\d years old|an? {_TRADE})\b",
    rf"{_I} have (?:an?|one|two|three|four|\d) (?:{_KIN}s?|kids|children)\b",
]
OWN_PREFERENCE = [
    rf"{_I} {_REALLY}(?:prefer (?!not\b)|(?:(?:don't|do not|no longer|never) {_REALLY}"
    rf"(?:like|enjoy|eat|drink)|like|love|enjoy|hate|dislike|can't stand) {_PASSING})\w",
    rf"{_I} (?:always|usually|never) (?:take|use|order|drink|eat|travel|fly|work|buy)\b",
]
MOVED = (
    r"(?:^|[,;:—] ?|\b(?:and|but|so|because|since|that|actually|btw|fyi|also|remember"
    r"|well) )i(?:'ve| have)? (?:(?:\w+ly|also|now|just|still|much|do|always) )*(?:moved"
    r"|relocated)\b"
)
REPORTED_MOVE = (
    r"\b(?:has )?(?:(?:\w+ly|also|now|just|still|much|do|always) )*(?:moved|relocated)\b"
)
REPORTED_PREFERENCE = (
    rf"\b{_REALLY}(?:prefers|likes|loves|dislikes|hates|(?:doesn't|does not) (?:like|want))\b"
)
REPORTED_FACT = (
    r"\b(?:(?:\w+ly|also|now|just|still|much|do|always) )*(?:lives in|is based in|works (?:at"
    r"|for|as)|is allergic|is (?:vegan|vegetarian)|(?:name|birthday|time ?zone"
    r"|e-?mail(?: address)?|(?:phone|mobile)(?: number)?|address|pronouns|job|native language"
    r"|favou?rite \w+(?: \w+)?|(?:wife|husband|partner|son|daughter|mother|mum|mom|father|dad"
    r"|sister|brother|dog|cat|boss)'s (?:name|birthday)) is)\b"
)
GIVES_NAME = r"(?:^|\b(?:my|your|user's|owner's) )name(?: is| will be|:)"
GIVES_NICKNAME = r"\bcall (?:me|you|them)\b"

# How a turn went

_LEAD_IN = r"^\W*(?:(?:ok(?:ay)?|oh|ah|hm+|um+|wait|ugh|argh|sorry|actually|but|well)\W+)*"
SAYS_NO = (
    _LEAD_IN + r"(?:no+|nope|nah)\b(?:\s*[,.!:;—–-]|\s+(?=use|run|not|don't|you|it|that|the"
    r"|i\b))(?!\s*(?:thanks|thank you|problem|worries|need|nothing|all (?:good|set)"
    r"|i'm (?:good|fine)|that(?:'s| is|'ll be| will be) (?:all|it|fine|ok|everything|great"
    r"|perfect)))"
)
CORRECTS = (
    _LEAD_IN + r"(?:(?:wrong|incorrect|not (?:that|like that|quite))\b|i (?:meant|said)\b"
    r"|(?:please )?(?:don't|do not|never|stop) (?:ever )?(?:use|using|do that|doing that)\b"
    r"|no\W+(?:never|always)\b|(?:(?:that|it)(?:'s| is| was) )?(?:way "
    r"|far )?too \w+(?<!bad)[.,!]|why did you \w+[^?]*\?.|(?:it|that) should have been\b)"
    r"|\b(?:that|this|it)(?:'s| is| was) (?:the )?(?:wrong|incorrect|not (?:right|correct|how"
    r"|what))|\byou (?:should(?:n't| not)? have|forgot|missed|were supposed to"
    r"|\w+ the wrong)\b|\bi (?:already )?told you\b|\bnext time,? (?:please )?(?:use|run|do"
    r"|don't|always|check)\b"
)
REDIRECTS = (
    _LEAD_IN
    + r"(?:please |just |always )?(?:use|try(?! (?:it |that )?again)|we (?:always |only )?use"
    r"|you (?:need|have to|must|should)|it(?:'s| is) (?:in|at|under|called)|it (?:needs|has to"
    r"|should))\b"
)
INSTEAD = r"\binstead\b|\buse\b[^.?!]{1,60}, not\b"
REPORTS_FAILURE = (
    _LEAD_IN
    + r"(?:(?:that|this|it) (?:still )?(?:(?:did|does)(?:n't| not) work|failed|broke)|(?:(?:it"
    r"|that)(?:'s| is) )?(?:still (?:broken|fail\w+|not working|wrong)|not working)|(?:did"
    r"|does)(?:n't| not) work|same error|(?:please )?(?:try (?:it |that )?again|retry)\W*$)"
)
THANKS = (
    _LEAD_IN
    + r"(?:(?:many )?thanks|thank you|thx|cheers|well done|(?:good|great|nice) (?:job|work)"
    r"|(?:perfect|great|excellent|awesome|nice)\s*(?:[,.!]|$)|(?:that|it) (?:worked|works"
    r"|did it))"
)
GIVES_UP = (
    r"\bi(?: (?:could|can|did)(?:n?'t| ?not)|(?:'m| am| was) (?:unable|not able)"
    r"| wasn't able)\b|^\W*(?:sorry|unfortunately)"
)
STATES = r"\b(?:is|are|was|were|\w+(?:'s|n't)|has|needs?|requires?|uses|moved|lives|must|because)\b"
OPENS_A_QUESTION = r"^\W*(?:what|why|how|when|where|which|who|is|are|can|could|did|does)\b"
OFFERS_MORE = r"(?:anything|something) else[^.?!]*\?\s*$"
BUT = r"\b(?:but|however|except|anyway|for nothing)\b"

# Requests

COURTESY = (
    r"^\W*(?:(?:hi|hey|ok|okay|now|please|(?:can|could|would|will) you)\b\W*)+|\b(?:the|please"
    r"|kindly|again|for me|thanks|thank you)\b"
)

# The write policy's memory types and scenes

TYPE_DECISION = (
    r"\b(?:decided|decision|agreed (?:to|on|that)|settled on|opted (?:for|to)|(?:we|i) chose"
    r"|(?:we|i)(?:'ll| will|'re| are|'m| am) (?:go(?:ing)? with|use|switch(?:ing)? to)"
    r"|let's (?:go with|use|switch to|stick with))\b"
)
TYPE_PREFERENCE = (
    r"\b(?:prefer(?:s|red|ence|ences)?|favou?rite|(?:would|i'd) rather|from now on|call me"
    r"|(?:i|we|user|he|she) (?:really |also |don't |do not |doesn't )?(?:likes?|loves?|hates?"
    r"|dislikes?|enjoys?|can't stand)|please (?:always|never)|always (?:use|reply|answer"
    r"|write))\b"
)
TYPE_CONSTRAINT = (
    r"\b(?:must(?:n't)?|not allowed|forbidden|required to|allergic|under no circumstances"
    r"|(?:never|do not|don't) (?:ever|use|run|push|send|share|delete|deploy|commit|touch))\b"
)
TYPE_WORKFLOW = (
    r"\b(?:workflow|playbook|runbook|procedure|steps to|step 1|steps(?=:)"
    r"|first\b.{1,200}\bthen run)\b"
)
SCENE_CODING = (
    r"\b(?:code|coding|function|refactor\w*|compiler?|commits?|git|github|pull request|repo"
    r"|api|python|javascript|typescript|rust|golang|sql|regex|lint\w*|unit tests?|pytest"
    r"|npm)\b"
)
SCENE_DEBUG = (
    r"\b(?:debug\w*|bugs?|traceback|stack trace|exceptions?|errors?|segfault|crash(?:e[sd])?"
    r"|flaky)\b"
)
SCENE_DEVOPS = (
    r"\b(?:deploy\w*|docker\w*|kubernetes|k8s|kubectl|helm|terraform|ansible|nginx|systemd|ssh"
    r"|dns|staging|rollback|servers?|aws|gcp|ci|tls|systemctl|linux|ubuntu|debian)\b"
)
SCENE_RESEARCH = (
    r"\b(?:research\w*|arxiv|literature|citations?|web search|web fetch|search the web"
    r"|look up)\b"
)
SCENE_DATA = (
    r"\b(?:csv|xlsx|spreadsheets?|datasets?|dataframe|pandas|pdf|postgres\w*|mysql|sqlite"
    r"|redis)\b"
)
SCENE_WRITING = r"\b(?:proofread|blog post|newsletter|essay|rewrite|translate)\b"
SCENE_PLANNING = r"\b(?:calendar|agenda|meetings?|reminders?|itinerary|roadmap)\b"
FOR_NOW = (
    r"\b(?:(?:for|in) this (?:session|chat|conversation|reply) only|just this once"
    r"|off the record|(?:just|only) for this (?:session|chat|conversation|reply)|(?:^"
    r"|(?<=please ))(?:don't|do not) (?:remember|save|store) this)\b"
)
NOISE = (
    r"\b(?:ok(?:ay)?|k|thanks?(?: you)?|thx|ty|hi|hello|hey|lol|ha(?:ha)+|hm+|cool|nice|got it|bye"
    r"|ping|pong|test|heartbeat ok|no reply|announce skip|reply skip)\b"
)
"""A message of these alone is not stored. "Yes" and "no" are answers, and so not here."""
PASSING = (
    r"^(?:(?:ok(?:ay)?|sure) )?(?:brb|be right back|(?:one|just a|give me a) (?:sec(?:ond)?|moment"
    r"|minute)|hold on|hang on|working on it|on it|let me (?:check|look|see|think)(?: that)?)"
    r"(?: please)?$"
)

# Lists and messages

OWN_LABELS = "me i user owner assistant agent"
"""Before a colon, these do not name someone else as the speaker."""
OPENS_WITH_I = r"^\W*i\b"
INTRODUCES_OTHERS = (
    r"(?m)^[^\w\n]{0,40}(?:(?:begin )?forwarded (?:message|from)|original message|fwd?:|from: .*@)"
    r"|^.{0,200}\b(?:wrote|writes|said|says|sent (?:me )?this|replied|(?:e-?mail|message|text"
    r"|letter) (?:i got )?from [^:\n]{1,40}):"
    r"|^.{0,80}\b(?:translate|proofread|rewrite|summari[sz]e)\b[^:\n]{0,60}:"
)
"""What follows it in a message was pasted, and is not the sender's own."""
THE_OWNER = r"(?:the |my )?(?:user|owner|human)(?:'s)?\b\s*"
BEFORE_A_NAME = r"name is|name:"
TO_A_PLACE = r"(?:moved|relocated)(?: back| house| from \w+)? to "
CARRIED_OVER = (
    r"[(\[][^()]*(?:carr|from|since|still|again|day \d|pending|overdue)[^()]*[)\]]"
    r"|[-—–,] *(?:still (?:open|pending|waiting|to do|not done)|carried (?:over|forward).*)\W*$"
)
"""An aside that a task gains when it is copied to another day."""
STILL_OPEN = r"^\W*(?:open|to ?do|pending|in progress|wip)\W*$"
TASK_FILLER = "a an the i we my our will to need must still also please about for with of"
VAGUE_OBJECTS = "it them that"
NEXT_TIME = r"next time"
I_WILL = r"\bi(?:'ll| will)\b(?! remind you)"

# Statements

NEGATION = r"\b(?:not|no|never|cannot|avoids?|stop(?:s|ped)?|hates?|dislikes?)\b|n't\b"
QUALIFIES = r"\b(?:not?|never|if|unless|except|until|\w+n't)\b"
RATHER_THAN = r" (?:over|to|than|instead of|not) "
STANCE = """
    never cannot avoid stop hate dislike like love enjoy prefer always anymore longer more
    now actually really please instead user owner
"""
"""They tell which side a statement takes, and not what it is about."""

# Tasks that the agent is given

REQUEST_FILLER = "want need like let help try today quickly kindly forget"
MERE_COMPLAINT = "wrong incorrect correct meant said told asked quite way"
SYNONYMS = [
    *("deploy redeploy ship release deployment", "delete remove erase", "fix repair"),
    *("create generate", "production prod", "dependencies deps", "database db", "restart reboot"),
    *("repository repo", "documentation docs", "summary summarize summarise"),
]
SIDES = [
    "staging|stage / prod|production / dev|development / qa|uat / sandbox / canary",
    "start / stop|shut down / restart|reboot",
    r"enable|(?:turn|switch)(?: \w+){0,4} on / disable|(?:turn|switch)(?: \w+){0,4} off",
    "create|add|install / delete|remove|drop|uninstall",
    "deploy|ship|upgrade / roll ?back|revert|undo|downgrade|cancel",
    "back ?up|export / restore|import",
    "upload|push / download|pull",
    "encrypt|lock / decrypt|unlock",
]
"""A request that takes one side of a line is not one that takes another. Keep this order."""
REFUSAL = (
    r"(?:\b(?:(?:do|should|must)(?: not|n'?t)|never|without|no need to|avoid|skip|hold off"
    r"|(?:let's|but|rather) not|not to)|, not)\b(?! forget)(?:(?!\bbut\b|\. )[^,;!?\n])*"
)
"""With the clause that it rules out."""
REFUSING = "never without avoid skip hold need let rather dont shouldnt mustnt"
CALLS_FOR_COMMITMENTS = "promise promised owe due deadline pending todo"
CALLS_FOR_RECALLED = "remember recall earlier ago last said told notes"
CALLS_FOR_LEARNINGS = "learned learnt lesson mistake"
CALLS_FOR_SKILLS = "lesson strategy mistake"
CALLS_FOR_PLAYBOOKS = "steps procedure usual before"
"""Words that bring a section of the block back into a narrowed prompt."""

# Messages that recall is asked for

SMALL_TALK = """
    ok okay k kk yes yeah yep yup nope nah sure fine right alright please thanks thank thx ty
    cheers hi hey hello yo bye goodbye morning afternoon evening night good great nice cool
    awesome perfect lovely excellent amazing wow oh ah hmm hm lol haha sorry welcome much lot
    got sounds makes sense see later soon go going ahead continue never mind worries problem
    well really appreciate understood agreed noted exactly now again one thing
"""
FILLERS = """
    okey okie dokey yea ya yay yup aye uh um huh oops ugh meh ooh aw aww whoa omg ha hehe hahaha
    lmao rofl brb afk gtg np nvm tysm thanx pls plz u ur im ill thats hiya howdy sup cya ciao gn
    gm congrats congratulations brilliant fantastic wonderful terrific superb splendid neat
    sweet fabulous hilarious funny interesting helpful glad totally absolutely definitely
    certainly indeed correct true maybe perhaps probably anyway whatever actually pretty quite
    guess think know say said let try get gotcha mate buddy dude friend best bad enough way
    nothing anything everything something still yet more ever happen happened understand
"""
"""With SMALL_TALK: a message that holds nothing else has no subject."""
PLEASANTRIES = (
    r"\b(?:take care|fair enough|(?:carry|hold|hang|come|move) on|keep (?:going|it up)|my pleasure"
    r"|(?:one|a) (?:sec|second|moment|minute|bit|million|ton|bunch)|give me|wait|much obliged"
    r"|(?:roger|copy) that|(?:love|like|nailed) (?:it|that|this)|you rock|i'?m back|all set"
    r"|(?:good|great|nice) (?:job|work|luck|idea|point|call|stuff)"
    r"|(?:that|it) (?:helps|works|worked)"
    r"|works for me|sounds like a plan|have a (?:good|nice|great|lovely) \w+|sleep well"
    r"|(?:talk|speak|chat|catch)(?= (?:to )?(?:you|soon|later|tomorrow))|tomorrow(?=\W*$)"
    r"|(?:your|the) help|no big deal|of course)\b"
)
"""Set phrases whose words, on their own, could be a subject."""
GREETING = r"^\W*(?:hi|hey|hello|yo|hiya|(?:good )?(?:morning|evening|afternoon|night)|thank\w*)\b"
ASKS = r"^\W*(?:wh|how|and|tell|remind|summar|recap|show|did|have|has|is|was|do)"
ASKS_FOR_TASKS = (
    r"\b(?:to-?dos?|tasks|commitments|reminders|overdue|outstanding|on my plate|do i owe"
    r"|(?:is|'s) (?:still )?(?:open|left|pending|due))\b"
)
NEEDS_NO_MEMORY = (
    r"^\W*(?:(?:please|can you|could you) )*(?:(?:translate|define|spell|convert) [\d'\"“‘]"
    r"|how do you (?:say|spell|pronounce)\b|tell me a joke\W*$)"
)
ASKS_WHERE_WE_WERE = (
    r"\bwhere (?:were|are) we\b|\b(?:leave|left) off\b|\bwhere did we (?:stop|get to)\b"
    r"|\bwhat (?:were we|was i) (?:\w+ )?(?:doing|working on)\b|\bcatch me up\b"
)
ASKS_FOR_A_SURVEY = (
    r"\b(?:summar(?:y|i[sz]e)|overview|recap|timeline|(?:in|the) order|walk me through|over time"
    r"|so far|in total|altogether|across (?:all |my |our |the )*\w+s|how many (?:different"
    r"|times)|evolved|progressed)\b"
)
"""Its answer is spread over many passages."""
ASKS_FOR_A_LIST = r"\b(?:(?:in|the) order|timeline|how many|in total|altogether)\b"
"""An order or a count, for which the details of each step are not needed."""
ASKS_HOW = r"\b(?:(?:how|why) (?:did|have|has|had|was|were)|(?:what|which) steps)\b"
"""How something was done, or came to be."""
NAMES_SEVERAL = (
    r"^\W*(?:considering|given|based on|in light of) (?:all )?(?:my|our) (?:[^,.?]{1,80}, ){2}"
)
"""As in "Given my knee, my budget, and Ana's plans, where should we go?"."""
ASKS_OF_THE_AGENT = (
    r"\byou(?:'ve| have| had)? (?:\w+ )?(?:said|told|wrote|gave|did|found|sent|made|recommended"
    r"|suggested|mentioned|advised|proposed)\b"
    r"|\bdid you\b|\byour (?:\w+ )?(?:advice|answer|suggestion|recommendation|plan|list)s?\b"
)
ASKS_FOR_HELP = (
    r"\b(?:(?:can|could|would|do) you (?:\w+ )?(?:help|recommend|suggest|show|explain|write)"
    r"|(?:should|could) (?:i|we)|think (?:i|we) should"
    r"|how can i|would (?:be|you|recommend|suggest)|you'd (?:recommend"
    r"|suggest)|how do i|what are some|recommendations?"
    r"|suggestions?|any (?:tips|ideas|advice))\b"
)
"""A question in form, and yet a request: it asks for no fact of the past."""
ABOUT_THE_TALK = (
    r"\b(?:(?:can|could) you (?:give me|list|provide|walk me through)|(?:a )?(?:\w+ive "
    r"|clear )?summary of"
    r"|summari[sz]e|(?:the |in )order(?: in which)?|(?:i|we) brought up|different aspects of|so far"
    r"|(?:throughout|across|during|in) (?:all )?(?:our|my|the) (?:conversation|discussion|chat"
    r"|session)s?|over time|tell me about|did i (?:say|mention|tell you))\b"
)
"""How a question speaks of the conversation itself. It says nothing of the subject."""
SURVEY_FILLER = (
    r"\b(?:can you|(?:a )?(?:complete|quick|brief|full|detailed)|including|key|various|different"
    r"|developed|evolved|progressed|process|decisions|discuss\w+|talked about|conversations?"
    r"|based on|mention(?:ed)?|only|(?:\w+ )?items)\b"
)
"""How a request for a summary or a list describes what it wants. It names no subject."""
RECAP_FILLER = """
    work worked working accomplish achieve finish complete recap summary summarize summarise
    remind tell show give quick done up catch last back time session leave left stop plate
    agenda schedule plan planned due today
"""
"""With a time, these name no subject."""
ASKS_WHEN = r"\b(?:when|how long|(?:what|which) (?:day|date|month|year))\b"
ASKS_ABOUT_THEN = r"\b(?:what|any|how (?:did|was)|summar|recap)"
ASKS_ABOUT_US = (
    r"\b(?:my|mine|our|we|us|s?he|they|(?:did|was|have|had|am) (?:i|you)|still|now|again|currently"
    r"|these days|at (?:this point|the moment))\b"
)
POINTS_BACK = (
    r"^\W*(?:and|but|also|so|what about|how about)\b"
    r"|\b(?:it|its|that|those|these|them|they|their|he|him|his|she|her|there|one|ones|else)\b"
)
HOW_ARE_YOU = r"\b(?:you|u|going|up|ok|okay)\b"

ASKS_WHAT_HOLDS = r"\b(?:still|now|current\w*|latest|these days|at (?:this point|the moment))\b"

# Passages

TIME_WORDS = """
    yesterday today tonight tomorrow ago last next since recently week weekend month year
    monday tuesday wednesday thursday friday saturday sunday
"""
CHANGE_WORDS = """
    now moved changed switched replaced updated instead correction cancelled postponed longer
"""
FIRST_PERSON_WORDS = "i my me we our"
REFERS_BACK = r"\b(?:him|her|them|it|he|she|they)\b|^\W*(?:that|this|those|these)\b"
TELLS_A_TRAIT = (
    r"\b(?:i|i'm|i've|i'd|my|me)\b.{0,80}?\b(?:prefer\w*|(?:dis)?likes?|love|hate|enjoy\w*|avoid\w*"
    r"|never|always|only|exclusively|strictly|refuse|rather|can't|cannot|don't|do not|won't|not"
    r"|no|favou?rite|aversion|averse|(?:dis)?interest\w*|fan|believe|value|find|follow|allerg\w+"
    r"|intoleran\w+|\w*phobi\w+|afraid|fear|sensitiv\w+|vegan|vegetarian|pescatarian|diabet\w+"
    r"|passion\w*|committed|opposed?|against|detest|despise|struggle|uncomfortable|suffer)\b"
    r"|^\W*no (?:\w+ ){1,3}(?:for me|please|ever)\b"
)
"""What a person is like: it can bear on a request that shares no word with it."""
INSTRUCTS = (
    r"(?:^|[,;:] ?)\W*(?:please )?(?:always|never(?! mind)|from now on|going forward|in future"
    r"|whenever|every time)\b|\bfrom now on\b"
)
HARD_LIMIT = (
    r"\b(?:i(?:'m| am) (?!not\b|no longer)(?:\w+ ){0,2}(?:allergic|intolerant|vegan|vegetarian"
    r"|pescatarian|diabetic|coeliac|celiac|pregnant)|i have (?:an? )?(?:\w+ ){0,2}allerg\w+)\b"
    r"|^\W*(?:allergic|intolerant) to\b"
)
"""It is given to every turn, since to miss it once would do harm."""
ABOUT_REPLIES = (
    r"\b(?:reply|replies|answers?|respond|responses|speak|talk|address me|call me|emojis?|bullet"
    r"|markdown|exclamation|jargon|tone|concise|brief|metric|units)\b"
)
CONDITION = r"\b(?:when|whenever|if|for (?!me)|about|regarding)\b"
"""An instruction about replies is general unless it has one of these."""
PROCESS_TALK = (
    r"^\W*(?:\w+[,.!] )?(?:let me|let's (?:see|check|look)|i'll (?:check|look)|checking)\b"
)
"""An agent says what it is about to do."""
