"""A paho client with the config's login and TLS, and plain words for why it can't connect."""

from __future__ import annotations

import socket
import ssl
import time
from pathlib import Path

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode, MQTTProtocolVersion

from radard.common.errors import InputError
from radard.common.files import read_small_file
from radard.config.mqtt import MqttConfig, TlsConfig

MAX_PASSWORD_BYTES = 16 * 1024
_CERTIFICATE_DATE_ERRORS = (9, 10)  # OpenSSL's X509_V_ERR_CERT_NOT_YET_VALID and _HAS_EXPIRED
_PUBACK, _DISCONNECT, _UNSPECIFIED_ERROR = 0x40, 0xE0, 0x80
_PUBACK_REASONS = (0x00, 0x10, 0x80, 0x83, 0x87, 0x90, 0x91, 0x97, 0x99)  # MQTT 5.0, 3.4.2.1


class GuardedClient(Client):
    """Keeps the reason code of the last PUBACK or DISCONNECT as the broker sent it, and bounds a packet.

    paho raises on a PUBACK reason outside the standard, and Mosquitto sends one for a message that is too
    large. paho 2.1.0 also drops the reason of a DISCONNECT that has no properties. It has no public hook.
    """

    last_reason = 0
    most_packet_bytes: int | None = None  # the rest of a longer one is read, and thrown away

    @property
    def has_thread(self) -> bool:
        return self._thread is not None

    def _sock_recv(self, bufsize: int) -> bytes:
        if self.most_packet_bytes is not None:
            del self._in_packet["packet"][self.most_packet_bytes :]
            bufsize = min(bufsize, self.most_packet_bytes)
        return super()._sock_recv(bufsize)

    def _packet_handle(self) -> MQTTErrorCode:
        kind, packet = self._in_packet["command"] & 0xF0, self._in_packet["packet"]
        if kind == _DISCONNECT:
            self.last_reason = packet[0] if packet else 0
        elif kind == _PUBACK:
            self.last_reason = packet[2] if len(packet) > 2 else 0
            if self.last_reason not in _PUBACK_REASONS:
                self._in_packet["packet"] = bytearray([*packet[:2], _UNSPECIFIED_ERROR])
                self._in_packet["remaining_length"] = 3
        return super()._packet_handle()


def build_client(
    config: MqttConfig,
    client_id: str = "",
    *,
    protocol: MQTTProtocolVersion = MQTTProtocolVersion.MQTTv311,
    clean_session: bool | None = None,
    manual_ack: bool = False,
) -> GuardedClient:
    """Not yet connected. Plaintext beyond loopback has been refused by MqttConfig itself."""
    client = GuardedClient(
        CallbackAPIVersion.VERSION2,
        client_id,
        clean_session=clean_session,
        protocol=protocol,
        manual_ack=manual_ack,
    )
    client.reconnect_delay_set(min_delay=1, max_delay=5)
    if config.username:
        password = _read_password(config.password_file) if config.password_file else None
        client.username_pw_set(config.username, password)
    if config.tls:
        client.tls_set_context(_tls_context(config.tls))
    return client


def explain_connect_error(config: MqttConfig, error: OSError) -> str:
    broker = f"{config.host}:{config.port}"
    if isinstance(error, ssl.SSLCertVerificationError):
        if error.verify_code in _CERTIFICATE_DATE_ERRORS:
            return (
                f"TLS to {broker} fails on the date ({error.verify_message}): this device's clock says "
                f"{time.strftime('%Y-%m-%d')}. Set the clock if that is wrong, or else renew the certificate"
            )
        return f"{broker} is not trusted ({error.verify_message}): check mqtt.host and mqtt.tls.ca_file"
    if isinstance(error, ssl.SSLError):
        return f"TLS to {broker} failed ({error.reason}): check mqtt.port and mqtt.tls"
    if isinstance(error, socket.gaierror):
        return f"the broker's name {config.host} can't be resolved ({error.strerror})"
    return f"the broker at {broker} can't be reached ({error.strerror or error})"


def _read_password(path: Path) -> str:
    try:
        password = read_small_file(path, MAX_PASSWORD_BYTES).decode("utf-8-sig").strip("\r\n")
    except UnicodeDecodeError:
        raise InputError(f"mqtt.password_file: {path} should be UTF-8 text") from None
    if not password or "\n" in password:
        raise InputError(f"mqtt.password_file: {path} should hold the password alone, on one line")
    return password


def _tls_context(tls: TlsConfig) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=tls.ca_file)
    except OSError as error:
        raise InputError(f"mqtt.tls.ca_file: {tls.ca_file} should be a PEM certificate: {error}") from None
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    if tls.cert_file:
        try:
            # The empty password keeps OpenSSL from prompting for an encrypted key.
            context.load_cert_chain(tls.cert_file, tls.key_file, password="")
        except OSError as error:
            raise InputError(
                f"mqtt.tls.cert_file and key_file should be PEM, and the key unencrypted: {error}"
            ) from None
    return context
