"""Plans as a model would propose them."""

PARAGRAPH = "Tally is bookkeeping for solo founders. It opens on March 9 at $29 a month. See https://example.com/tally."


def step(name, agent, type="none", depends_on=(), **more):
    """With every key, as a strict schema has it."""
    blank = {"prompt": "", "tone": "", "audience": "", "constraints": {"max_words": 0, "platform": "none"}}
    return {"name": name, "agent": agent, "type": type, **blank, "depends_on": depends_on, "checkpoint": False, **more}


def proposal(*steps, name="Tally Launch"):
    return {"name": name, "description": "Tell founders", "steps": steps}


COPY = step("copy", "Apollo", "email", prompt="Announce it: briefly, with #joy.")
EMAIL = proposal(COPY, step("email", "Hephaestus", "email-html", ["copy"]))
BLOG = proposal(step("post", "Apollo", "blog"), step("blog", "Hephaestus", "blog-post", ["post"]))
NEWSLETTER = proposal(step("issue", "Apollo", "newsletter"), step("mail", "Hephaestus", "newsletter-html", ["issue"]))


def will_propose(server, *replies):
    """Requests for a plan get these in turn, and then the last again. Other requests are answered as before."""
    waiting, otherwise = list(replies), server.respond

    def respond(seen):
        if "steps" not in (seen.schema or {}).get("properties", {}):
            return otherwise(seen)
        reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return reply(seen) if callable(reply) else reply

    server.respond = respond
