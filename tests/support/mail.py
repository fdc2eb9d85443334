"""Mail servers on loopback: real Mailpit, and a strict one with logins and TLS."""

import contextlib
import datetime
import json
import socket
import ssl
import subprocess
import time
import urllib.request

from tests.support.office import program


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Mailpit:
    def __init__(self):
        self.web, self.smtp = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.url = f"smtp://{self.smtp}"

    def get(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.web}/api/v1/{path}", timeout=60) as reply:
            return reply.read()

    def latest(self):
        return json.loads(self.get("message/latest"))


@contextlib.contextmanager
def mailpit(folder):
    inbox = Mailpit()
    flags = ["--disable-version-check", "--smtp-disable-rdns", "--quiet", "--database", str(folder / "mailpit.db")]
    process = subprocess.Popen([program("mailpit"), "--listen", inbox.web, "--smtp", inbox.smtp, *flags])
    try:
        for host, port in (address.split(":") for address in (inbox.web, inbox.smtp)):
            while process.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection((host, int(port))):
                    break
                time.sleep(0.02)
        yield inbox
    finally:
        process.kill()
        process.wait()


def certificate(folder):
    """A server's context for "localhost", and the file by which a client can trust it."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now, day = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed = unsigned.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False).sign(
        key, hashes.SHA256()
    )
    pem, private = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (folder / "cert.pem").write_bytes(signed.public_bytes(pem))
    (folder / "key.pem").write_bytes(key.private_bytes(pem, private, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    return context, folder / "cert.pem"


class Strict:
    """Takes one password, refuses nobody@, and says its own address whenever it refuses."""

    def __init__(self, password):
        self.password, self.port, self.logins, self.received = password, free_port(), [], []

    def authenticate(self, server, session, envelope, mechanism, login):
        from aiosmtpd.smtp import AuthResult

        self.logins.append(login.password.decode())
        refusal = f"535 localhost:{self.port} does not take {login.password.decode(errors='replace')}"
        is_right = login.password.decode() == self.password
        return AuthResult(success=is_right, handled=False, message=None if is_right else refusal)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return f"550 localhost:{self.port} knows no such reader"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append(envelope)
        return "250 OK"


@contextlib.contextmanager
def strict_server(password, **tls):
    from aiosmtpd.controller import Controller

    server = Strict(password)
    options = {"authenticator": server.authenticate, "auth_require_tls": False, "server_hostname": "localhost"}
    controller = Controller(server, "127.0.0.1", server.port, ready_timeout=60, **options, **tls)
    controller.start()
    try:
        yield server
    finally:
        controller.stop()
