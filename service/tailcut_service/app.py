"""The wiring: from settings to an ASGI application."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from ipaddress import ip_network

from litestar import Litestar
from litestar.config.cors import CORSConfig
from litestar.di import Provide
from litestar.types import ASGIApp, Middleware

from tailcut_service.api import health as health_routes
from tailcut_service.api import oauth, v1
from tailcut_service.api.http import problems
from tailcut_service.api.http.authentication import Authentication
from tailcut_service.api.http.compression import compressing
from tailcut_service.api.http.disconnects import stopping_on_disconnect
from tailcut_service.api.http.observation import observed
from tailcut_service.api.http.waits import Waits
from tailcut_service.api.v1.game_creator import GameCreator
from tailcut_service.api.v1.game_updates import GameUpdates
from tailcut_service.api.v1.game_views import GameViews
from tailcut_service.api.v1.tournament_requests import TournamentRequests
from tailcut_service.archive.packer import Packer
from tailcut_service.delivery.notifier import Notifier
from tailcut_service.delivery.relay import Relay
from tailcut_service.erasure.departures import Departure, Departures
from tailcut_service.erasure.eraser import Eraser
from tailcut_service.followers.runner import Followers
from tailcut_service.games.cache import GameCache
from tailcut_service.games.commands import Commands
from tailcut_service.games.factory import GameFactory
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.games.history import History
from tailcut_service.games.inviter import Inviter
from tailcut_service.games.repository import GameRepository
from tailcut_service.games.scheduler import Scheduler
from tailcut_service.games.searcher import Searcher
from tailcut_service.games.timekeeper import Timekeeper
from tailcut_service.games.writer import Writer
from tailcut_service.matchmaking.holds import SeatHolds
from tailcut_service.matchmaking.queues import Matchmaker
from tailcut_service.matchmaking.rematches import Rematches
from tailcut_service.players.accounts import Accounts
from tailcut_service.players.cache import PlayerCache
from tailcut_service.players.devices import Devices
from tailcut_service.players.recovery import Recovery
from tailcut_service.readmodels.cleaner import GenerationCleaner
from tailcut_service.readmodels.games.index import GAME_INDEX
from tailcut_service.readmodels.games.search import have_played
from tailcut_service.readmodels.models import READ_MODELS
from tailcut_service.readmodels.projector import Projector
from tailcut_service.readmodels.rebuilding import Successors
from tailcut_service.readmodels.tournaments import TOURNAMENT_INDEX, involving, overdue
from tailcut_service.rulings.enforcer import Enforcer, Unseater
from tailcut_service.runtime.alarms import Alarm
from tailcut_service.runtime.background import BackgroundTasks, every
from tailcut_service.runtime.capacity import Capacity
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.health import StoreHealth
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.runtime.server import OnStart
from tailcut_service.settings import Settings
from tailcut_service.store.expiry import drop_expired
from tailcut_service.store.rulings import Cases
from tailcut_service.store.store import Store
from tailcut_service.tournaments.director import Director
from tailcut_service.tournaments.organiser import Organiser
from tailcut_service.tournaments.steward import Steward
from tailcut_service.tournaments.tables import TableSetter
from tailcut_service.transparency.keys import load_signer
from tailcut_service.transparency.public_log import PublicLog
from tailcut_service.transparency.sequencer import Sequencer
from tailcut_service.web import pages
from tailcut_service.webhooks.dispatcher import Dispatcher
from tailcut_service.webhooks.feed import WebhookFeed
from tailcut_service.webhooks.registrar import Registrar
from tailcut_service.webhooks.sender import Sender

# Any origin may call: a token is sent on purpose, never by the browser on its own.
_CORS = CORSConfig(
    allow_origins=["*"],
    expose_headers=["ETag", "Location", "Preference-Applied", "Retry-After", "X-Request-Id"],
    max_age=7200,
)


def create(settings: Settings, clock: Clock, on_start: OnStart) -> ASGIApp:
    rulesets = settings.registry
    store = Store(settings.database, rulesets)
    quotas = Quotas(settings, clock)
    capacity = Capacity(store, settings, quotas)
    threads, lookups, readers = capacity.play, capacity.lookups, capacity.readers
    health = StoreHealth(store.database, threads, clock)
    background = BackgroundTasks()

    listener = store.database.listener()
    notifier = Notifier(listener)
    players = PlayerCache(lookups, store.players.revision(), notifier.wake_client)
    cache = GameCache(settings.cached_games)
    heads = HeadWatcher(store, threads, cache, players, health)
    games = GameRepository(store.log, cache, threads, lookups, readers, notifier.publish)
    history = History(readers)
    writer = Writer(store.log, heads, health, notifier.look_again, settings.write_queue)
    commands = Commands(games, history, heads, writer, clock, quotas, notifier.wake_players)
    timekeeper = Timekeeper(store, threads, heads, health, clock, settings.start_id)
    searcher = Searcher(games, *capacity.searches)
    scheduler = Scheduler(
        store.live_games, threads, commands, heads, searcher, timekeeper, health, quotas, clock
    )
    relay = Relay(listener, heads, games, notifier)

    signer = load_signer(store, settings.log_key_file, settings.log_origin)
    devices = Devices(players, lookups, quotas, clock, store.secret)
    eraser = Eraser(Departures(store.recorder), commands, lookups, clock)
    cases = Cases(store.recorder)
    rulings = Enforcer(cases), Unseater(cases, commands, lookups)
    packers = [] if settings.archive_after is None else [Packer(settings.archive_after)]
    feeds = [WebhookFeed(clock)] if settings.webhooks else []

    async def tournaments_of(player_ids: Sequence[str]) -> list[str]:
        await followers.catch_up(TOURNAMENT_INDEX.name)
        return await lookups.run(involving, player_ids)

    tables = TableSetter(commands, rulesets)
    organiser = Organiser(store, tables, capacity, quotas, clock, notifier.wake_players)
    steward = Steward(
        organiser,
        quotas,
        Departure.Created.TOPIC,
        tournaments_of,
        lambda: lookups.run(overdue, clock.now()),
    )
    tournaments = Director(organiser, lookups), steward

    def written() -> int:
        return max(writer.position, organiser.position)

    followers: Followers = Followers(
        [
            Sequencer(),
            eraser,
            *rulings,
            *tournaments,
            *packers,
            *feeds,
            *map(Projector, READ_MODELS),
        ],
        store,
        capacity.followers,
        clock,
        lambda: max(heads.position, organiser.position),
        written,
    )
    public_log = PublicLog(signer, followers, readers.small)
    cleaners = [GenerationCleaner(store.database, model) for model in READ_MODELS]

    sender = Sender([ip_network(it) for it in settings.webhook_networks], clock)
    dispatcher = Dispatcher(store, followers, sender, clock, written)
    challenger = sender if settings.webhooks else None
    registrar = Registrar(challenger, readers.small, quotas, clock, dispatcher.expect_deliveries)
    successors = Successors(store, READ_MODELS, followers)

    async def are_past_players(player: str, other: str) -> bool:
        await followers.catch_up(GAME_INDEX.name)
        return await readers.small.run(have_played, player, other)

    most_invitations = settings.invitations_per_guest
    inviter = Inviter(commands, lookups, quotas, clock, most_invitations, are_past_players)
    factory = GameFactory(inviter, quotas, lookups, readers)

    holds = SeatHolds(commands, lookups, clock)

    async def drop_old_rows() -> None:
        await followers.threads.run(drop_expired, store.database, clock.now())

    async def drop_old_generations() -> None:
        for cleaner in cleaners:
            await followers.threads.run(cleaner.clean, heads.position)

    @asynccontextmanager
    async def lifespan(app: Litestar) -> AsyncIterator[None]:
        async with AsyncExitStack() as running:
            running.enter_context(store)
            running.callback(store.players.scrub)
            running.enter_context(closing(capacity))
            for part in (heads, timekeeper, writer, dispatcher):
                running.push_async_callback(part.close)
            work = [it.run() for it in (health, scheduler, notifier, relay, followers, public_log)]
            work += [dispatcher.run()] if settings.webhooks else []
            work += [
                every(1, devices.note_uses, Alarm("token_uses", "Notes of tokens' uses")),
                every(1, holds.free_lapsed, Alarm("holds", "Releases of queued seats")),
                every(2, steward.advance_overdue, Alarm("tournaments", "Tournaments' clocks")),
                every(3, drop_old_rows, Alarm("expiry", "Deletions of expired rows")),
                every(2, successors.finish_idle, Alarm("rebuilds", "Rebuilds of read models")),
                every(600, drop_old_generations, Alarm("cleaning", "Deletions of old tables")),
            ]
            await running.enter_async_context(background.running(*work))
            on_start(notifier.close)
            yield

    waits = Waits(notifier, quotas)
    views = GameViews(games, history, players, heads, lookups, notifier, waits, signer)
    dependencies = {
        "accounts": Accounts(players, lookups, quotas, rulesets, settings.registration_key),
        "background": background,
        "updates": GameUpdates(commands, views, rulesets),
        "creator": GameCreator(commands, factory, views, rulesets, store.secret),
        "clock": clock,
        "devices": devices,
        "eraser": eraser,
        "games": games,
        "heads": heads,
        "health": health,
        "factory": factory,
        "inviter": inviter,
        "matchmaker": Matchmaker(commands, factory, holds, lookups, clock, store.secret),
        "followers": followers,
        "public_log": public_log,
        "quotas": quotas,
        "readers": readers,
        "recovery": Recovery(lookups, clock, store.secret),
        "registrar": registrar,
        "rematches": Rematches(commands, factory, inviter, players, store.secret),
        "rulesets": rulesets,
        "settings": settings,
        "tournaments": TournamentRequests(organiser, followers, readers),
        "views": views,
        "waits": waits,
    }
    around_reads: list[Middleware] = [
        stopping_on_disconnect,
        lambda app: compressing(app, capacity.compression),
    ]
    app = Litestar(
        route_handlers=[
            v1.router(lambda app: Authentication(app, quotas, heads, players), around_reads),
            oauth.router(),
            health_routes.router(),
            pages.router(rulesets, around_reads),
        ],
        dependencies={name: _provide(part) for name, part in dependencies.items()},
        lifespan=[lifespan],
        exception_handlers={Exception: problems.respond},
        cors_config=_CORS,
        openapi_config=None,
        logging_config=None,
    )
    return observed(app, quotas, logs_requests=settings.log_level == "info")


def _provide(part: object) -> Provide:
    return Provide(lambda: part, sync_to_thread=False)
