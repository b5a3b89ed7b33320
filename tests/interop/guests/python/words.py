"""The world `words`, for componentize-py."""

import wit_world


class WitWorld(wit_world.WitWorld):
    def count(self, text: str) -> int:
        return len(text.split())
