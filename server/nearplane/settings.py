"""The operator's settings. Each is also an environment variable, prefixed `NEARPLANE_`."""

import re
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, IPvAnyNetwork, SecretStr, field_serializer, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from nearplane.errors import InvalidInputError
from nearplane.vision.settings import BackboneSettings, default_threads

MAX_VIDEO_FPS = 240
MAX_LEASE_S = 7 * 24 * 3600


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NEARPLANE_", env_ignore_empty=True, frozen=True)

    data: Path = Path("nearplane-data")
    database_url: str | None = None
    storage_url: str | None = Field(None, pattern=r"^s3://[\w.-]+(/[\w./-]*)?$")
    storage_options: dict[str, SecretStr] = {}
    cache_mb: float = Field(5000, gt=0)
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    public_url: str | None = Field(None, pattern=r"^https?://([\w.-]+|\[[\w:]+\])(:\d{1,5})?/?$")
    allowed_hosts: list[Annotated[str, Field(pattern=r"^(\*|(\*\.)?[\w.-]+)$")]] = []
    trusted_proxies: list[IPvAnyNetwork] = [ip_network("127.0.0.1"), ip_network("::1")]
    metrics_token: str | None = Field(None, min_length=16, repr=False)
    log_format: Literal["text", "json"] = "text"
    log_requests: bool = False
    import_folders: list[Path] = []
    import_buckets: list[str] = []
    allow_networks: list[IPvAnyNetwork] = []
    fetch_mb: float = Field(500, gt=0)
    fetch_s: float = Field(120, gt=0)
    fetch_contact: str = Field("", pattern=r"^[ -~]*$")  # It goes into a header.
    commons_api: str = "https://commons.wikimedia.org/w/api.php"
    max_archive_mb: float = Field(50_000, gt=0)
    watch_quiet_s: float = Field(10, gt=0)
    video_fps: float = Field(1.0, gt=0, le=MAX_VIDEO_FPS)
    lease_s: float = Field(900, gt=0, le=MAX_LEASE_S)
    sign_in_s: float = Field(14 * 24 * 3600, gt=0)
    max_upload_mb: int = Field(20_000, gt=0)
    backbone: str = BackboneSettings().model
    segmenter: str = "facebook/sam2.1-hiera-tiny"
    models: Path | None = None
    worker_timeout_s: float = Field(30, ge=1)
    worker_threads: int = Field(default_factory=default_threads, gt=0)

    @property
    def is_on_sqlite(self) -> bool:
        return (self.database_url or "sqlite").startswith("sqlite")

    @field_serializer("storage_options", when_used="json")
    def _for_child_processes(self, options: dict[str, SecretStr]) -> dict[str, str]:
        return {name: value.get_secret_value() for name, value in options.items()}

    @field_validator("data")
    @classmethod
    def _absolute_data(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    @field_validator("import_folders")
    @classmethod
    def _absolute_import_folders(cls, folders: list[Path]) -> list[Path]:
        return [folder.expanduser().resolve() for folder in folders]


def read_settings(**options: Any) -> Settings:
    try:
        return Settings(**options)
    except SettingsError as error:
        name = re.findall(r'field "(\w+)"', str(error))[0].upper()
        example = '{"region": "eu-west-1"}' if name == "STORAGE_OPTIONS" else '["one", "two"]'
        raise InvalidInputError(f"NEARPLANE_{name} must be JSON, such as '{example}'") from None
