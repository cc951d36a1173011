"""German. `english.py` says what each entry means."""

LETTERS = "a-z"
FUNCTION_WORDS = """
    der die das den dem des ein eine einen einem einer eines dieser diese dieses diesen alle
    ich mich mir mein meine meinen meinem meiner du dich dir dein deine er ihn ihm sein seine
    sie ihr ihre es wir uns unser unsere sich man
    bin bist ist sind war waren habe hast hat haben hatte wird werden wurde kann muss soll will
    was wann wo wer wen wem wie warum welche welcher welches
    in im an am auf aus bei beim bis mit nach von vom vor zu zum zur für über um
    und oder aber wenn dass weil als also auch noch schon nur sehr so nicht kein keine da hier
"""

# Time

MONTHS = [
    *(
        "jan(?:uar)?|jänner",
        "feb(?:ruar)?",
        "märz|maerz|mrz",
        "apr(?:il)?",
        "mai",
        "juni?",
        "juli?",
    ),
    *("aug(?:ust)?", "sep(?:t|tember)?", "okt(?:ober)?", "nov(?:ember)?", "dez(?:ember)?"),
]
WEEKDAYS = [
    f"(?:{day})(?:morgen|vormittag|nachmittag|abend)?"
    for day in (
        *("montag", "dienstag", "mittwoch", "donnerstag", "freitag", "samstag|sonnabend"),
        "sonntag",
    )
]
UNITS = {
    "day": "tag(?:e[ns]?)?",
    "week": "wochen?",
    "month": "monat(?:e[ns]?|s)?",
    "year": "jahr(?:e[ns]?)?",
}
NUMBERS = [
    *("eine[mnr]?", "zwei", "drei|ein paar", "vier", "fünf", "sechs", "sieben", "acht", "neun"),
    *("zehn", "elf", "zwölf"),
]
NEAR_DAYS = {
    -2: "vorgestern",
    -1: "gestern(?: morgen)?|letzte nacht",
    0: "heute(?: morgen)?",
    1: "morgen",
    2: "übermorgen|uebermorgen",
}
WHICH = {
    -2: "vorletzte[mnrs]?",
    -1: "(?:letzte|vergangene|vorige)[mnrs]?",
    0: "diese[mnrs]?",
    1: "(?:nächste|naechste|kommende)[mnrs]?",
}
TIMES = {
    "date": [r"{day}\.? {month}(?:\.? {year})?", "{month} {year}", "(?:anfang|mitte) {month}"],
    "date?": ["{month}", "{year}", r"{day}\.{number}\."],
    "weekday": ["(?:{which} )?{weekday}"],
    "weekday of week": ["{weekday} {which} woche", "{which} woche (?:am )?{weekday}"],
    "near": ["{near}"],
    "whole": ["{which} (?!tag){unit}"],
    "weekend": ["(?:am|{which}) wochenende"],
    "end": ["ende (?:de[rs] |{which} )?{unit}", "ende {month}"],
    "ago": ["vor {count} {unit}"],
    "from now": ["(?:in|innerhalb von|binnen) {count} {unit}"],
    "past": ["(?:letzten|vergangenen) {count} {unit}", "seit {count} {unit}"],
    "coming": ["(?:nächsten|kommenden) {count} {unit}"],
    "no time": ["jede[nr] {weekday}", "(?:guten|jeden|am|der|den) morgen"],
}
BEFORE_A_TIME = r"\b(?:am|im|ab|seit|vom|für|jahr) $"
DEADLINE_BEFORE = r"\b(?:bis(?: zum| spätestens)?|spätestens(?: am)?|fällig(?: am|:)?|frist:?) $"
NOT_DUE_BEFORE = r"\b(?:vo[mn]|seit|nach) $"
LOOKS_BACK = (
    r"\b(?:war(?:en|st)?|hatten?|wurden?|gab|ging|kam|seit|passiert|besprochen|erledigt"
    r"|(?!geplant|gebucht|gerade|gesamt|gegen)ge[a-z]{3,}(?:t|en)(?=\W*$|,| und)|getan)\b"
)
LOOKS_AHEAD = (
    r"\b(?:werden?|wird|wirst|muss|müssen|soll(?:te|en)?|erinnere?|geplant|plane|fällig|bis"
    r"|(?:steht|liegt)(?= .*\ban\b))\b"
)

# Statements

NEGATION = QUALIFIES = r"\b(?:nicht|kein\w*|nie|niemals)\b"
OWN_FACT = (
    r"\bich (?:heiße|wohne|lebe|arbeite)\b|\bich bin (?:\w+ )?(?:allergisch|vega\w+|vegetar\w+)"
)
OWN_PREFERENCE = r"\bich (?:mag|liebe|hasse|bevorzuge)\b"
OWN_STYLE = r"\b(?:antworte|schreibe?) (?:mir )?(?:immer|nie)\b|\bab (?:jetzt|sofort)\b"

# Tasks and promises

TASKS = r"^(?:nächste schritte|offene? (?:punkte|aufgaben)|zu erledigen)$"
DONE = r"[(—:-] ?(?:erledigt|fertig|abgesagt)\W*$"
REMINDER = r"\berinnere? mich\b|\bnicht vergessen\b"
LEARNING_HEADING = r"^(?:lektionen|gelernt|fehler)$"

# Messages that recall is asked for

SMALL_TALK = "hallo moin guten gute morgen abend nacht danke vielen dank bitte ja nein gut weiter"
GREETING = r"^\W*(?:hallo|moin|guten (?:morgen|tag|abend)|danke)\b"
ASKS_WHEN = r"\bwann\b"
ASKS_ABOUT_THEN = r"\bwas\b"
ASKS_ABOUT_US = r"\b(?:wir|uns|unser\w*|ich|mein\w*)\b"
ASKS_WHERE_WE_WERE = r"\bwo waren wir\b|\bstehen ?geblieben\b"
ASKS_FOR_A_SURVEY = r"\b(?:zusammenfass\w+|überblick|insgesamt|reihenfolge)\b"
ASKS_FOR_A_LIST = r"\b(?:insgesamt|reihenfolge)\b"
ASKS_HOW = r"\b(?:wie|warum) (?:haben wir|habe ich)\b"
ASKS_OF_THE_AGENT = r"\bhast du\b"
ASKS_FOR_HELP = r"\b(?:empfiehl|empfehlen|hilf|helfen|soll ich)\b"
RECAP_FILLER = "gemacht getan gearbeitet passiert erledigt"

# Passages

TIME_WORDS = "gestern heute morgen übermorgen woche monat jahr"
CHANGE_WORDS = "jetzt umgezogen geändert gewechselt ersetzt abgesagt stattdessen"
FIRST_PERSON_WORDS = "ich mein meine mir mich wir"
TELLS_A_TRAIT = (
    r"\bich\b.{0,60}\b(?:mag|liebe|hasse|bevorzuge|nie|immer|kein\w*|allergisch|vega\w+)"
)
INSTRUCTS = r"\bab (?:jetzt|sofort)\b|\bin zukunft\b"
HARD_LIMIT = r"\bich bin (?!nicht)(?:\w+ ){0,2}(?:allergisch|vegan\w*|vegetarier\w*|diabetiker\w*)"
ABOUT_REPLIES = r"\b(?:antwort\w+|emojis?|nenn mich)\b"
CONDITION = r"\b(?:wenn|falls|bei)\b"
