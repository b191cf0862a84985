"""Firemaking, cooking, smelting and smithing."""

from hyperscape.facts import FIRE_SECONDS, ITEMS, RECIPES, TICK, Recipe, success_chance
from hyperscape.sim import quests
from hyperscape.sim.accounts import Stack
from hyperscape.sim.agenda import RESOURCES, UPKEEP, Script
from hyperscape.sim.belongings import DROP_TICKS
from hyperscape.sim.entities import Fixture
from hyperscape.sim.movement import on_arrival, walk, wants_to_run
from hyperscape.sim.player import Player
from hyperscape.sim.requests import Request
from hyperscape.sim.terrain import Tile, beside
from hyperscape.sim.wire import packet, vector
from hyperscape.sim.world import World

_FIRES = {item: r for r in RECIPES.values() if r.activity == "firemaking" for item in r.inputs}
_DISHES = {item: r for r in RECIPES.values() if r.activity == "cooking" for item in r.inputs}
_BUSY = "You are already doing something."


def _succeeds(player: Player, recipe: Recipe) -> bool:
    chance = success_chance(recipe, player.character.level(recipe.skill))
    return player.world.dice.random() < chance


def _lacks_level(player: Player, recipe: Recipe, deed: str) -> bool:
    if player.character.level(recipe.skill) >= recipe.level:
        return False
    player.tell(f"You need level {recipe.level} {recipe.skill.title()} to {deed}.", "error")
    return True


def _light(player: Player, request: Request) -> None:
    logs, slot = request.text("logsId"), request.whole("logsSlot")
    tinderbox_slot, me, world = request.whole("tinderboxSlot"), player.character, player.world
    player.stop("walking")
    if player.is_doing("kneeling"):
        player.tell(_BUSY, "error")
    elif logs not in _FIRES:
        player.tell("You can't light that.", "error")
    elif not _lacks_level(player, _FIRES[logs], "light those logs"):
        if not (me.holds(logs, slot) and me.holds("tinderbox", tinderbox_slot)):
            player.violate("unfair", "lighting a fire without logs and a tinderbox in those slots")
        player.tell("You attempt to light the logs...")
        player.show_changes(e="squat")
        started = packet(
            "fireLightingStarted", playerId=player.id, position=vector(player.position)
        )
        world.wire.to_nearby(player.tile, started)
        recipe = _FIRES[logs]
        catching = world.clock.later(recipe.seconds, lambda: _catch_fire(player, recipe, slot))
        player.track("kneeling", catching)
        player.begin("tending", _tending(player, player.tile), UPKEEP)


def _tending(player: Player, tile: Tile) -> Script:
    while player.tile == tile:
        yield 1
    player.stop("kneeling")
    player.show_changes(e="idle")
    player.world.wire.to_all(packet("fireLightingCancelled", playerId=player.id))
    player.tell("You move and stop trying to light the fire.")


def _catch_fire(player: Player, recipe: Recipe, slot: int) -> None:
    world, (x, z) = player.world, player.tile
    player.stop("tending")
    if stack := player.character.slots.get(slot):
        player.take(stack.item, slot=slot)  # whatever is there by now
    quests.count(player, "interact", "fire")
    fire = f"fire_{player.id}_{world.wall_time}"
    world.fires[fire] = x, z
    world.clock.later(FIRE_SECONDS, lambda: _burn_out(world, fire))
    created = packet(
        "fireCreated", fireId=fire, playerId=player.id, position=vector(player.position)
    )
    world.wire.to_nearby(player.tile, created)
    player.show_changes(e="idle")
    steps = ((x - 1, z), (x + 1, z), (x, z + 1), (x, z - 1))
    if step := next((tile for tile in steps if tile not in world.fires.values()), None):
        walk(player, world.terrain.path_to(player.tile, step), run=False)
    player.gain_xp(recipe.skill, recipe.xp)
    player.tell("The fire catches and the logs begin to burn.", "success")


def _burn_out(world: World, fire: str) -> None:
    world.wire.to_all(packet("fireExtinguished", fireId=fire))
    world.drop(Stack("ashes"), world.fires.pop(fire), ticks=DROP_TICKS)


def _heat(world: World, source: str) -> Tile | None:
    station = world.find(source, Fixture)
    return station.tile if station and station.kind == "range" else world.fires.get(source)


def _go_and_cook(player: Player, request: Request) -> None:
    source = request.optional("sourceId", str) or request.text("fireId")
    if (tile := _heat(player.world, source)) is None:
        return
    if beside(player.tile, tile):
        _start_cooking(player, source)
        return
    walk(
        player,
        player.world.terrain.path_beside(player.tile, tile),
        run=wants_to_run(player, request),
    )
    on_arrival(
        player,
        "approaching a fire",
        lambda: beside(player.tile, tile),
        lambda: _start_cooking(player, source),
    )


def _raw_food(player: Player) -> str | None:
    slots = player.character.slots
    return next((slots[n].item for n in sorted(slots) if slots[n].item in _DISHES), None)


def _start_cooking(player: Player, source: str) -> None:
    clock = player.world.clock
    if player.is_doing("kneeling"):
        player.tell(_BUSY, "error")
    elif (raw := _raw_food(player)) is None:
        player.tell("You have nothing to cook.", "error")
    elif _heat(player.world, source) is None:
        player.tell("That fire is no longer lit.", "error")
    else:
        player.tell("You begin cooking...")
        player.show_changes(e="squat")
        first_dish = clock.now + _DISHES[raw].seconds
        player.track("kneeling", clock.start(_cooking(player, source), at=first_dish))


def _cooking(player: Player, source: str) -> Script:
    """Goes through all the raw food, even if the cook walks away."""
    while raw := _raw_food(player):
        if _heat(player.world, source) is None:
            player.tell("The fire goes out.", "error")
            break
        recipe = _DISHES[raw]
        player.take(raw)
        if _succeeds(player, recipe):
            player.give(recipe.product)
            player.gain_xp(recipe.skill, recipe.xp)
            player.tell(f"You roast a {recipe.product}.", "success")
            quests.count(player, "interact", recipe.product)
        elif recipe.spoiled:
            player.give(recipe.spoiled)
            player.tell(f"You accidentally burn the {recipe.product}.", "warning")
        if _raw_food(player):
            player.show_changes(e="squat")
            yield recipe.seconds
    player.show_changes(e="idle")


def _order(
    player: Player, request: Request, activity: str, product: str, station: str
) -> tuple[Recipe, int] | None:
    """The server checks neither the distance nor, for the first item, the materials."""
    recipe = RECIPES.get(request.text(product))
    place = player.world.find(request.text(f"{station}Id"), Fixture)
    quantity = max(1, request.whole("quantity"))
    smelting = activity == "smelting"
    if player.is_doing(activity):
        player.tell(f"You are already {activity}.", "error")
    elif not smelting and not player.character.count("hammer"):
        player.tell("You need a hammer to work the metal on this anvil.", "error")
    elif recipe is None or recipe.activity != activity:
        player.tell("Invalid bar type." if smelting else "Invalid smithing recipe.", "error")
    elif not _lacks_level(player, recipe, "smelt that" if smelting else "make that"):
        player.expect_near(activity, *([place] if place and place.kind == station else []))
        return recipe, quantity
    return None


def _has_inputs(player: Player, recipe: Recipe) -> bool:
    return all(player.character.count(item) >= n for item, n in recipe.inputs.items())


def _batch(player: Player, recipe: Recipe, quantity: int, *, made: str, ran_out: str) -> Script:
    """Smelting counts for a quest bar by bar, smithing only when its batch ends."""
    if not _has_inputs(player, recipe):
        player.violate("unfair", f"{recipe.activity} without the materials")
    for done in range(1, quantity + 1):
        for item, needed in recipe.inputs.items():
            player.take(item, needed)
        if _succeeds(player, recipe):
            player.give(recipe.product)
            player.gain_xp(recipe.skill, recipe.xp)
            player.tell(made, "success")
            if recipe.activity == "smelting":
                quests.count(player, "interact", recipe.product)
        else:
            player.tell("The ore is too impure and you fail to smelt it.", "warning")
        if done == quantity:
            break
        if not _has_inputs(player, recipe):
            player.tell(ran_out)
            break
        yield round(recipe.seconds / TICK)
    if recipe.activity == "smithing":
        quests.count(player, "interact", recipe.product)


def _smelt(player: Player, request: Request) -> None:
    if order := _order(player, request, "smelting", "barItemId", "furnace"):
        bar = ITEMS[order[0].product].name.lower()
        player.tell(f"You begin smelting {bar}s.")
        made, ran_out = f"You smelt a {bar}.", "You have run out of materials."
        _begin_batch(player, order[0], _batch(player, *order, made=made, ran_out=ran_out))


def _smith(player: Player, request: Request) -> None:
    if order := _order(player, request, "smithing", "recipeId", "anvil"):
        name = ITEMS[order[0].product].name
        player.tell(f"You begin smithing {name}s.")
        made, ran_out = f"You hammer the bronze and make a {name}.", "You have run out of bars."
        _begin_batch(player, order[0], _batch(player, *order, made=made, ran_out=ran_out))


def _begin_batch(player: Player, recipe: Recipe, batch: Script) -> None:
    player.begin(recipe.activity, batch, RESOURCES, after=round(recipe.seconds / TICK))


HANDLERS = {
    "firemakingRequest": _light,
    "cookingSourceInteract": _go_and_cook,
    "cookingRequest": _go_and_cook,
    "processingSmelting": _smelt,
    "processingSmithing": _smith,
}
