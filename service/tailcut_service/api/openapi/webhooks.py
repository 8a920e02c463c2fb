"""The document's `webhooks`: the requests that the server sends."""

from tailcut_service.api.openapi.schemas import Schema, Schemas
from tailcut_service.webhooks.messages import ChallengeMessage, NoticeMessage

_HEADERS = {
    "webhook-id": "The message's id, which is the same at every attempt.",
    "webhook-timestamp": "The time of this attempt, in seconds from 1970.",
    "webhook-signature": "`v1,` and the HMAC-SHA256 of `ID.TIMESTAMP.BODY` in base64, as the "
    "Standard Webhooks specification says.",
}


def webhooks(schemas: Schemas) -> Schema:
    def post(name: str, summary: str, body: type, replies: dict[str, str]) -> Schema:
        headers = [
            {"name": header, "in": "header", "required": True, "description": text}
            | {"schema": {"type": "string"}}
            for header, text in _HEADERS.items()
        ]
        content = {"application/json": {"schema": schemas.of(body)}}
        described = {
            "operationId": name,
            "summary": summary,
            "tags": ["Webhooks"],
            "parameters": headers,
            "requestBody": {"required": True, "content": content},
            "responses": {status: {"description": text} for status, text in replies.items()},
        }
        return {"post": described}

    return {
        "webhook.verify": post(
            "verify_webhook",
            "Ask whether a URL wants deliveries",
            ChallengeMessage,
            {"2XX": "Yes, if the body holds the challenge.", "default": "No."},
        ),
        "notice": post(
            "deliver_notice",
            "Deliver a notice, at least once",
            NoticeMessage,
            {
                "2XX": "It has arrived.",
                "410": "Send nothing more to this webhook.",
                "default": "Try again, with back-off, for a day.",
            },
        ),
    }
