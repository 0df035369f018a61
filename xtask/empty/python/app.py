from dataclasses import dataclass

from wikicell import Plugin

plugin = Plugin("empty-python", "0.1.0", "Does nothing")


@dataclass
class Nothing:
    pass


@plugin.tool()
def empty(arguments: Nothing) -> object:
    """Does nothing."""
    return {}


WitWorld = plugin.world()
