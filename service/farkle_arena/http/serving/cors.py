"""What a page on another origin may ask for: anything that stores nothing, and any public read."""

from flask import Request, Response

_STATELESS = ("/v1/score", "/v1/games", "/v1/rules", "/v1/advice", "/openapi.json")
_READABLE = ("/v1/", "/healthz", "/readyz")


def add_cors_headers(request: Request, response: Response) -> None:
    if request.path.startswith(_STATELESS):
        _allow(request, response, "GET, POST, OPTIONS", "Authorization, Content-Type, *")
    elif request.path.startswith(_READABLE) and _is_public_read(request):
        _allow(request, response, "GET, HEAD", "*")
        response.headers.add("Access-Control-Expose-Headers", "*")


def _is_public_read(request: Request) -> bool:
    """Whether it is a GET with no token, or the preflight of one. Only a token brings anything private."""
    if request.method == "OPTIONS":
        method = request.headers.get("Access-Control-Request-Method")
        has_token = "authorization" in request.headers.get("Access-Control-Request-Headers", "").lower()
    else:
        method, has_token = request.method, "bearer" in request.headers.get("Authorization", "").lower()
    return method in ("GET", "HEAD") and not has_token


def _allow(request: Request, response: Response, methods: str, headers: str) -> None:
    response.headers.add("Access-Control-Allow-Origin", "*")
    if request.method == "OPTIONS":
        response.headers["Access-Control-Allow-Methods"] = methods
        response.headers["Access-Control-Allow-Headers"] = headers
        response.headers["Access-Control-Max-Age"] = "86400"
