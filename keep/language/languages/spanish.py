"""Spanish. `english.py` says what each entry means."""

LETTERS = "a-z"
FUNCTION_WORDS = """
    el la los las lo un una unos unas este esta esto estos estas ese esa eso todo toda todos
    yo me mi mis tú te tus él ella le les se su sus nos nosotros nuestro nuestra ellos usted
    soy eres es somos son era fue ser estoy están estaba he has ha hemos han hay tengo tiene puedo
    qué cuándo dónde quién cuál cuáles cómo cuánto cuántos
    a al de del en con por para sin sobre desde hasta entre
    y o pero si porque también muy más ya no aquí
"""

# Time

MONTHS = [
    *("ene(?:ro)?", "feb(?:rero)?", "marzo", "abr(?:il)?", "mayo", "junio", "julio", "agosto"),
    *("sep?tiembre", "octubre", "noviembre", "dic(?:iembre)?"),
]
WEEKDAYS = ["lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "(?<!santo )domingo"]
UNITS = {"day": "días?", "week": "semanas?", "month": "mes(?:es)?", "year": "años?"}
NUMBERS = [
    *("una?", "dos|un par de", "tres|un[oa]s", "cuatro", "cinco", "seis", "siete", "ocho", "nueve"),
    *("diez", "once", "doce", "trece", "catorce", "quince"),
]
NEAR_DAYS = {
    -2: "anteayer|antier|antes de ayer",
    -1: "ayer|anoche",
    0: "hoy|esta (?:mañana|tarde|noche)",
    1: "mañana",
    2: "pasado mañana",
}
WHICH = {-1: "pasad[oa]", 0: "est[ea]", 1: "próxim[oa]|que viene"}
TIMES = {
    "date": ["{day} (?:de )?{month}(?:,? (?:del? )?{year})?", "{month} (?:del? )?{year}"],
    "date?": ["{month}", "{year}"],
    "day of month": ["el día {day}(?! de)"],
    "weekday": ["(?:el )?(?:{which} )?{weekday}", "(?:el )?{weekday} (?!est){which}"],
    "weekday of week": [
        "(?:el )?{weekday} de (?:la )?{which} semana",
        "(?:el )?{weekday} de la semana {which}",
    ],
    "near": ["{near}"],
    "whole": ["(?:el |la )?{which} (?!día){unit}", "(?:el|la) (?!día){unit} (?!est){which}"],
    "weekend": ["(?:el )?(?:{which} )?fin de semana", "(?:el )?fin de semana {which}"],
    "end": ["fin(?:al|ales)? del? (?!semana){unit}", "fin(?:al|ales)? de {month}"],
    "ago": ["hace {count} {unit}"],
    "from now": ["(?:en|dentro de) {count} {unit}"],
    "past": ["últim[oa]s? (?:{count} )?{unit}(?! de)"],
    "coming": ["próxim[oa]s {count} {unit}"],
    "no time": ["(?:cada|los) {weekday}", "(?:la|cada|una) mañana"],
}
BEFORE_A_TIME = r"\b(?:en|el|desde|durante) $"
DEADLINE_BEFORE = (
    r"\b(?:antes del?|para(?: el)?|hasta(?: el)?|a más tardar(?: el)?|vence(?: el)?) $"
)
NOT_DUE_BEFORE = r"\b(?:del?|desde) $"
LOOKS_BACK = (
    r"\b(?:hi(?:ce|zo|cimos|ciste)|fu(?:e|i|imos)|estuv\w+|tuv\w+|dij\w+|pasó|hablamos|había"
    r"|he(?:mos)? \w+(?:ado|ido|cho)|\w{2,}(?:aron|ieron|aste)|desde|resumen)\b"
)
LOOKS_AHEAD = (
    r"\b(?:(?:voy|vas?|vamos|van) a|tengo|tenemos|hay|debo|necesito|recuérdame|agenda|planes"
    r"|(?:ser|har|tendr|habr|estar)(?:á|é|emos)|toca)\b"
)

# Statements

NEGATION = QUALIFIES = r"\b(?:no|nunca|jamás)\b"
OWN_FACT = (
    r"\b(?:me llamo|vivo en|trabajo (?:en|como)|soy (?:alérgic[oa]|vegan[oa]|vegetarian[oa]))"
)
OWN_PREFERENCE = r"\b(?:me (?:gustan?|encantan?)|prefiero|odio)\b"
OWN_STYLE = r"\b(?:responde|contesta) siempre\b|\ba partir de ahora\b"

# Tasks and promises

TASKS = r"^(?:próximos pasos|pendientes?|tareas pendientes|por hacer)$"
DONE = r"[(—:-] ?(?:hecho|completado|cancelado)\W*$"
REMINDER = r"\brecuérdame\b|\bno olvid(?:es|ar)\b"
LEARNING_HEADING = r"^(?:lecciones(?: aprendidas)?|errores)$"

# Messages that recall is asked for

SMALL_TALK = (
    "hola buenos buenas días tardes noches gracias muchas vale sí bien adiós sigue perfecto"
)
GREETING = r"^\W*(?:hola|buen[oa]s (?:días|tardes|noches)|gracias)\b"
ASKS_WHEN = r"\bcuándo\b"
ASKS_ABOUT_THEN = r"\bqué\b"
ASKS_ABOUT_US = r"\b(?:mis?|yo|nuestr\w+|\w+[aei]mos)\b"
ASKS_WHERE_WE_WERE = r"\bdónde (?:nos quedamos|lo dejamos)\b|\ben qué estábamos\b"
ASKS_FOR_A_SURVEY = r"\b(?:resum\w+|en total|en orden)\b"
ASKS_FOR_A_LIST = r"\ben (?:total|orden)\b"
ASKS_HOW = r"\b(?:cómo|por qué) \w+[aei]mos\b"
ASKS_OF_THE_AGENT = r"\b(?:dijiste|recomendaste|sugeriste|hiciste)\b"
ASKS_FOR_HELP = r"\b(?:recomi[eé]nda\w*|ayúdame|debería)\b"
RECAP_FILLER = "hicimos hice pasó trabajamos"

# Passages

TIME_WORDS = "ayer hoy mañana semana mes año"
CHANGE_WORDS = "ahora mudé cambié cambió reemplazado cancelado"
FIRST_PERSON_WORDS = "yo mi mis me soy tengo"
TELLS_A_TRAIT = r"\b(?:me (?:gusta|encanta)|prefiero|odio|no como|soy (?:alérgic|vega|vegetar))"
INSTRUCTS = r"\ba partir de ahora\b|^\W*(?:siempre|nunca)\b"
HARD_LIMIT = r"(?<!no )\bsoy (?:alérgic|vegan|vegetarian|diabétic|celíac)[oa]\b"
ABOUT_REPLIES = r"\b(?:responde|contesta|respuestas|emojis?|llámame)\b"
CONDITION = r"\b(?:cuando|si|sobre)\b"
