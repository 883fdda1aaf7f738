"""The routes. OpenEnv's server gives /ws, /health, /metadata and the task API.

Its own /reset, /step and /state make a new environment for each request, so these are ours.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from openenv.core.env_server import HTTPEnvServer, serialize_observation
from openenv.core.env_server.mcp_types import JsonRpcErrorCode, JsonRpcResponse
from openenv.core.env_server.types import ResetResponse, SchemaResponse, ServerMode, StepResponse
from pydantic import BaseModel, TypeAdapter
from pydantic_core import from_json, to_json
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect

from espressogym.train.server.access import Doorkeeper
from espressogym.train.server.environment import NAME, SessionEnvironment
from espressogym.train.server.house import House
from espressogym.train.server.lobby import Lobby
from espressogym.train.server.wire import (
    MAX_REQUEST_BYTES,
    Addressed,
    AnyAction,
    RawReply,
    Refusal,
    Reset,
    State,
    Step,
    checked,
)

_Asked = TypeVar("_Asked", bound=Addressed)


def create_app(house: House, token: str | None = None) -> FastAPI:
    # The version is that of OpenEnv's protocol. The docs pages would load scripts from elsewhere.
    app = FastAPI(title="EspressoGym", version="1.0.0", docs_url=None, redoc_url=None)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_REQUEST_BYTES)
    app.add_middleware(Doorkeeper, token=token)
    _add_episodes(app, house)
    _add_descriptions(app, house)
    HTTPEnvServer(
        partial(SessionEnvironment, house),
        AnyAction,
        house.offer.observation,
        max_concurrent_envs=house.rules.max_sessions,
        env_name=NAME,
    ).register_routes(app, ServerMode.PRODUCTION)

    @app.exception_handler(Refusal)
    async def refuse(request: Request, refusal: Refusal) -> Response:
        return JSONResponse({"detail": str(refusal)}, refusal.status)

    # FastAPI's own answer quotes the input, and so fails on NaN.
    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(request: Request, error: RequestValidationError) -> Response:
        causes = "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        return await refuse(request, Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, causes))

    return app


def _add_episodes(app: FastAPI, house: House) -> None:
    lobby = Lobby(house)
    # Resets that wait for a place must not keep a running episode from its thread.
    starting, playing = (ThreadPoolExecutor(house.capacity + 32, "request") for _ in range(2))

    @app.post("/reset", response_model=ResetResponse, openapi_extra=_takes(Reset))
    async def reset(request: Request) -> Response:
        session, seen = await asyncio.wrap_future(
            starting.submit(lobby.reset, await _read(request, Reset))
        )
        if await request.is_disconnected():
            playing.submit(session.close, "The episode's client hung up.")
        return _json(serialize_observation(seen))

    @app.post("/step", response_model=StepResponse, openapi_extra=_takes(Step))
    async def step(request: Request) -> Response:
        asked = await _read(request, Step)
        stepped = playing.submit(lobby.find(asked.episode_id).step, asked.action)
        return _json(serialize_observation(await asyncio.wrap_future(stepped)))

    @app.get("/state")
    async def state(request: Request) -> State:
        return lobby.find((await _read(request, Addressed)).episode_id).state

    @app.post("/close", openapi_extra=_takes(Addressed))
    async def close(request: Request) -> State:
        session = lobby.find((await _read(request, Addressed)).episode_id)
        await asyncio.wrap_future(playing.submit(session.close))
        return session.state


def _add_descriptions(app: FastAPI, house: House) -> None:
    offer = house.offer

    @app.get("/tasks")
    async def tasks(split: str | None = None) -> Response:
        return _json({"tasks": house.tasks(split)})

    @app.get("/status")
    async def status() -> dict[str, int]:
        return {"running": len(house.holders), "capacity": house.capacity}

    @app.get("/schema", include_in_schema=False)
    async def schema() -> SchemaResponse:
        return SchemaResponse(
            action=TypeAdapter(offer.actions | RawReply).json_schema()
            | {"examples": offer.examples},
            observation=offer.observation.model_json_schema(),
            state=State.model_json_schema(),
        )

    # OpenEnv requires the route. Its own would open sessions that nothing ever closes.
    @app.post("/mcp", include_in_schema=False)
    async def mcp() -> Response:
        advice = "This server has no MCP tools. Use /reset and /step."
        return _json(JsonRpcResponse.error_response(JsonRpcErrorCode.METHOD_NOT_FOUND, advice))


async def _read(request: Request, model: type[_Asked]) -> _Asked:
    """The body is JSON whatever its content type, since curl's default is another."""
    try:
        body = from_json((await request.body()).strip() or b"{}", allow_inf_nan=False)
    except (ValueError, ClientDisconnect) as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, f"The body is not JSON: {error}.") from None
    if not isinstance(body, dict):
        raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "The body must be a JSON object.")
    return checked(model, {**request.query_params, **body})


def _takes(model: type[BaseModel]) -> dict[str, Any]:
    return {"requestBody": {"content": {"application/json": {"schema": model.model_json_schema()}}}}


def _json(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")
