"""What a file's name, or the last part of an address, says about it."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

NOT_DOCUMENTS = frozenset(
    re.findall(
        r"\S+",
        """
        .heic .heif .icns .ico .psd .raw .svg
        .aac .aiff .avi .flac .flv .m4a .m4v .mkv .mov .mp3 .mp4 .mpeg .mpg .ogg .opus .wav .webm
        .wma .wmv .eot .otf .ttc .ttf .woff .woff2
        .7z .apk .bz2 .deb .dmg .egg .gz .iso .jar .rar .rpm .tar .tgz .war .whl .xz .zip .zst
        .a .bin .class .dll .dylib .exe .lib .mo .msi .o .obj .pyc .pyd .pyo .rlib .so .wasm
        .arrow .ckpt .db .gguf .h5 .npy .npz .onnx .parquet .pickle .pkl .pt .safetensors .sqlite
        .sqlite3 .swp
        """,
    )
)
SECRETS = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", "_netrc", ".pgpass", ".npmrc", ".pypirc"),
    *(".htpasswd", ".git-credentials", ".my.cnf", ".s3cfg", ".boto", ".dockercfg", "kubeconfig"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.p8", "*.p12"),
    *("*.pfx", "*.ppk", "*.jks", "*.keystore", "*.keytab", "*.kdbx", "*.gpg", "*.ovpn"),
    *("*.tfvars", "*.tfstate", "*.tfstate.backup", "*.secret", "*.secrets", "wp-config.php"),
)
# `secrets.yaml` holds secrets, while `Trade secrets.pdf` and `secrets.py` are about them.
SETTINGS_SUFFIXES = ("", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties")
SECRET_WORD = re.compile(
    r"(?<![a-z])(secrets?|credentials?|passwords?|api[-_ ]?keys?|access[-_ ]?keys?"
    r"|private[-_ ]?key|service[-_ ]?account)(?![a-z])|^(auth|token)$"
)


def is_document(name: str) -> bool:
    """False for a name that is plainly no document: an icon, media, an archive or a program."""
    return suffix_of(name) not in NOT_DOCUMENTS


def is_secret(name: str) -> bool:
    """Whether a file of this name usually holds keys or passwords."""
    path = PurePosixPath(name.lower())
    if any(fnmatchcase(path.name, pattern) for pattern in SECRETS):
        return True
    if path.suffix in (".txt", ".csv"):
        return bool(SECRET_WORD.fullmatch(path.stem) or path.stem.endswith("accesskeys"))
    return path.suffix in SETTINGS_SUFFIXES and bool(SECRET_WORD.search(path.stem))


def name_of(url: str) -> str:
    parts = urlsplit(url)
    return unquote(parts.path.rstrip("/").rpartition("/")[2]) or parts.netloc


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
