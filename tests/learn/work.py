"""An agent at work, for the tests of the learners."""

from talk import talk

from keep.model import Scope, Step

ME = Scope()
DEPLOY = "Deploy the billing service to staging"
WRONG, RIGHT = "./deploy.sh staging", "./deploy.sh staging --region eu-west"


def ran(command, result="ok"):
    return Step("exec", {"command": command}, True, result)


def failed(command, result="exit 1"):
    return Step("exec", {"command": command}, False, result)


def stumble(engine, **details):
    """A call fails, the owner corrects it, and the next call works."""
    talk(engine, DEPLOY, "That failed.", steps=(failed(WRONG, "no region given"),), **details)
    correction = "No, you have to pass the region, which is eu-west"
    talk(engine, correction, "Billing 4.2 is on staging.", steps=(ran(RIGHT),), **details)


def section(block, title):
    return block.partition(f"## {title}")[2].partition("\n## ")[0]


def offered(engine, said, **details):
    """The skills and the playbooks that a new session gets for this message."""
    block = talk(engine, said, **{"session": f"asks {said}"} | details)
    return section(block, "Skills"), section(block, "Playbooks")
