from wikicell import PageArguments, Plugin

plugin = Plugin("NAME", "0.1.0", "Counts words")


@plugin.tool("pages")
def count_words(arguments: PageArguments) -> object:
    """Count the words on a page."""
    page = arguments.open()
    text = page.text()
    words = len(text.slice(0, text.length()).split())
    return {"url": page.row().url, "words": words}


WitWorld = plugin.world()
