"""The passwords and tokens that an address may hold."""

import re
from urllib.parse import unquote, urlsplit, urlunsplit

SECRET_NAME = re.compile(
    r".*(token|secret|password|passwd|signature|credential|api[-_]?key|access[-_]?key|sess(ion)?id)"
    r"|(.*[-_.])?(key|sig|auth|authorization|jwt|pass|pwd|session|sid|otp)",
    re.IGNORECASE,
)


def without_credentials(url: str) -> str:
    """The address with no user, no password, and no parameter whose name marks it as secret."""
    parts = urlsplit(url)
    public = parts._replace(
        netloc=parts.netloc.rpartition("@")[2],
        path=_public(parts.path, ";"),
        query=_public(parts.query, "&"),
        fragment=_public(parts.fragment, "&"),
    )
    return url if public == parts else urlunsplit(public)


def _public(parameters: str, separator: str) -> str:
    def is_secret(parameter: str) -> bool:
        name, _, value = parameter.partition("=")
        return bool(value and SECRET_NAME.fullmatch(unquote(name)))

    return separator.join(p for p in parameters.split(separator) if not is_secret(p))
