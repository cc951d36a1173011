from datetime import date, timedelta

import pytest

from keep.core.errors import BadInput
from keep.language.dates import (
    Outlook,
    date_in,
    due_in,
    outlook_of,
    parse_due,
    parse_past_day,
    periods_in,
)

TODAY = date(2026, 6, 17)  # a Wednesday
ALIKE = {
    (
        "06-16",
        1,
    ): "yesterday|昨天|Вчера|gestern|ayer|last Tuesday|в прошлый вторник|el martes pasado",
    ("06-18", 1): "Tomorrow|明天|завтра|morgen|mañana|manana|mañana por la mañana",
    ("06-19", 1): "day after tomorrow|后天|послезавтра|übermorgen|pasado mañana|on Friday|周五"
    "|в пятницу|am Freitag|el viernes|Friday, 19 June|19 июня|19. Juni|19 de junio|六月十九日"
    "|in two days|两天后|через 2 дня|in zwei Tagen|dentro de dos días|2026-06-19T10:00|by 6/19",
    ("06-14", 1): "3 days ago|三天前|три дня назад|vor drei Tagen|hace tres días",
    ("06-08", 7): "last week|上周|на прошлой неделе|letzte Woche|la semana pasada",
    ("06-15", 7): "this week|这周|на этой неделе|diese Woche|esta semana",
    ("07-01", 31): "next month|下个月|в следующем месяце|nächsten Monat|el mes que viene|in July",
    ("06-09", 1): "Tuesday last week|上周二|letzte Woche Dienstag|во вторник на прошлой неделе",
    ("06-20", 2): "this weekend|周末|на выходных|am Wochenende|el fin de semana",
    ("06-30", 1): "end of the month|月底|до конца месяца|Ende des Monats|a fin de mes",
    ("06-14", 4): "the last 3 days|最近三天|за последние 3 дня|in den letzten drei Tagen",
}


@pytest.mark.parametrize(
    ("text", "since", "days"),
    [(text, *meant) for meant, texts in ALIKE.items() for text in texts.split("|")],
)
def test_a_time_means_the_same_in_each_language(text, since, days):
    assert [(str(p.since), p.days) for p in periods_in(text, TODAY)] == [(f"2026-{since}", days)]


def test_each_time_has_its_span_and_its_own_tense():
    text = "İpek sent it on Monday, and we'll meet on Monday. Давай ЗАВТРА."
    found = [(text[slice(*p.span)], p.since.day) for p in periods_in(text, TODAY)]
    assert found == [("Monday", 15), ("Monday", 22), ("ЗАВТРА", 18)]


@pytest.mark.parametrize(
    "text",
    [
        *("May I sit in the sun?", "every Monday", "每周一", "Guten Morgen!", "por la mañana"),
        *("31 February 2026", "by 03/04", "3/15 tests pass", "see memory/2026-04-17.md"),
        *("We built it in two days.", "port 2024", "on the 2nd floor", "之前天气不好"),
        "настрой среду разработки",
    ],
)
def test_what_is_no_time(text):
    assert periods_in(text, TODAY) == []


@pytest.mark.parametrize(
    ("outlook", "texts"),
    [
        (Outlook.BACK, "what did we do last Tuesday|昨天做了什么|this week|今天做了什么"),
        (Outlook.BACK, "Remind me what we did on Monday|Что мы делали в понедельник?"),
        (Outlook.BACK, "Was haben wir am Montag gemacht?|¿Qué hicimos el lunes?"),
        (Outlook.AHEAD, "remind me on Monday|what's on today|今天有什么安排|what's due this week"),
        (Outlook.AHEAD, "What appointment do I have tomorrow?|What did I plan for tomorrow?"),
        (Outlook.AHEAD, "Что у меня сегодня?|Was steht heute an?|¿Qué tengo hoy?"),
        (None, "how are you today?|hello"),
    ],
)
def test_a_message_looks_back_or_ahead(outlook, texts):
    assert {text: outlook_of(text, TODAY) for text in texts.split("|")} == dict.fromkeys(
        texts.split("|"), outlook
    )


def test_an_option_and_a_tag_read_the_same_words():
    assert parse_past_day("last week", TODAY) == date(2026, 6, 8)
    assert parse_past_day("P3D", TODAY) == TODAY - timedelta(3)
    assert parse_due("P3D", TODAY) == TODAY + timedelta(3)
    assert parse_due("next week", TODAY) == date(2026, 6, 26)
    assert parse_due("fri", TODAY) == parse_due("friday 5pm", TODAY) == date(2026, 6, 19)
    for typed in ("4.3.2026", "4 марта 2026", "4-March-2026", "20260304"):
        assert (
            parse_past_day(typed) == parse_due(typed, TODAY) == date_in(typed) == date(2026, 3, 4)
        )


@pytest.mark.parametrize("typed", ["03/04", "03/04/2026", "3-4-2026"])
def test_a_day_that_can_be_read_two_ways_is_never_guessed(typed):
    for parse in (parse_past_day, parse_due):
        with pytest.raises(BadInput, match="month first"):
            parse(typed, TODAY)
    assert due_in(f"pay by {typed}", TODAY)[0] is None


@pytest.mark.parametrize(
    "text",
    ["Pay by Friday", "Pay周五前", "Pay до пятницы", "Pay bis Freitag", "Pay para el viernes"],
)
def test_a_deadline_is_taken_out_with_its_words(text):
    day, rest = due_in(text, TODAY)
    assert (day, rest.strip()) == (date(2026, 6, 19), "Pay")


@pytest.mark.parametrize("text", ['Review "The Day After Tomorrow"', "把“十年后的工作”发到草稿箱"])
def test_a_time_in_a_quoted_title_is_no_due_day(text):
    assert due_in(text, TODAY) == (None, text)


@pytest.mark.parametrize("text", ['"Call Ana tomorrow"', 'Send "the draft" to "Ana" tomorrow'])
def test_other_quotation_marks_leave_the_due_day(text):
    assert due_in(text, TODAY)[0] == date(2026, 6, 18)
