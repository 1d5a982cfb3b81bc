"""nginx on loopback, as the HTTPS proxy in front of a server."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.server import wait_for

NAME = "label.example.com"  # Clients connect to 127.0.0.1, and only send this name.
_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        client_max_body_size 0;
        location / {{
            proxy_pass {upstream};
            proxy_http_version 1.1;
            proxy_request_buffering off;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
            proxy_set_header X-Forwarded-Proto $scheme;
        }}
    }}
}}
"""


def find_nginx():
    return shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running_nginx(folder, port, upstream):
    """Yields the path of its certificate, which is for NAME and for 127.0.0.1."""
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
        f"-keyout key.pem -out certificate.pem -subj /CN={NAME} "
        f"-addext subjectAltName=DNS:{NAME},IP:127.0.0.1"
    )
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(_CONFIGURATION.format(port=port, upstream=upstream))
    command = [find_nginx(), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as proxy:
        try:
            # It writes the file once it listens.
            wait_for(lambda: (folder / "nginx.pid").exists() or proxy.poll() is not None, "nginx")
            yield folder / "certificate.pem"
        finally:
            proxy.kill()
