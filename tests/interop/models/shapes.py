"""What the tests ask a model to fill in."""

from pydantic import BaseModel


class Weather(BaseModel):
    city: str


class Town(BaseModel):
    name: str
    bridges: int
