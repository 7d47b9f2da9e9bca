"""The two plain pages that come before the dashboard: the passcode, and the owner link."""

from html import escape

from layouts.colours import theme_style

# The token follows the "#", which browsers never send, so no log can hold it.
_SEND_TOKEN = """<form method="post" action="/owner"><input type="hidden" name="token"></form>
<script>
  document.forms[0].token.value = location.hash.slice(1);
  history.replaceState(null, "", "/");
  document.forms[0].submit();
</script>"""


def passcode_page(onward: str, problem: str = "") -> str:
    form = f"""<p>This AHB server is for a team or a class. Whoever runs it has the passcode.</p>
<form method="post" action="/passcode" class="stack tight">
  <input type="hidden" name="next" value="{escape(onward)}">
  <label for="passcode">Passcode</label>
  <input id="passcode" name="passcode" type="password" autocomplete="current-password"
    required autofocus>
  <button class="button primary">Enter</button>
</form>"""
    return _page("Enter the passcode", problem, form)


def owner_page(problem: str = "") -> str:
    way_on = '<a href="/">Go on without it</a>'
    return _page("The owner link", problem, way_on if problem else _SEND_TOKEN)


def _page(title: str, problem: str, content: str) -> str:
    alert = f'<div class="notice error" role="alert">{escape(problem)}</div>' if problem else ""
    return f"""<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>{title} · AHB</title>
<link rel="icon" href="/assets/icons/logo.svg">{theme_style()}
<link rel="stylesheet" href="/assets/base.css"><link rel="stylesheet" href="/assets/buttons.css">
<link rel="stylesheet" href="/assets/entrance.css">
</head><body><main><div class="card narrow entrance">
<div class="brand"><img src="/assets/icons/logo.svg" alt=""><strong>AHB</strong></div>
<h1>{title}</h1>{alert}{content}</div></main></body></html>"""
