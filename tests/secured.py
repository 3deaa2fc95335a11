"""Certificates, users and ACLs for the test broker's two encrypted listeners."""

import subprocess

from local_broker import free_port

PASSWORDS = {"operator": "correct horse", "guest": "battery staple"}
KEY_PASSWORD = "open sesame"


class Secured:
    def __init__(self, folder):
        self.authority, self.stranger = folder / "authority.pem", folder / "stranger.pem"
        self.certificate, self.key = folder / "client.pem", folder / "client.key"
        self.sasl, self.mutual = (f"127.0.0.1:{free_port()}" for _ in range(2))
        signed = ["-CA", "authority.pem", "-CAkey", "authority.key"]
        signed += ["-addext", "basicConstraints=CA:FALSE"]
        signs = ["-addext", "keyUsage=keyCertSign"]
        for name, options in {
            "authority": ["-nodes", *signs],
            "stranger": ["-nodes", *signs],
            "broker": ["-nodes", *signed, "-addext", "subjectAltName=IP:127.0.0.1"],
            "client": ["-passout", f"pass:{KEY_PASSWORD}", *signed],
        }.items():
            command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-subj", f"/CN={name}"]
            command += ["-out", f"{name}.pem", "-keyout", f"{name}.key", *options]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        keystore = folder / "keystore.pem"
        keystore.write_text(
            (folder / "broker.key").read_text() + (folder / "broker.pem").read_text()
        )
        listeners = f"PLAINTEXT://127.0.0.1:{{port}},SASL_SSL://{self.sasl},SSL://{self.mutual}"
        users = " ".join(f'user_{name}="{password}"' for name, password in PASSWORDS.items())
        login = "listener.name.sasl_ssl.{}.sasl.jaas.config=org.apache.kafka.common.security.{};"
        self.properties = f"""
listeners={listeners},CONTROLLER://127.0.0.1:{{controller_port}}
advertised.listeners={listeners}
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location={keystore}
ssl.truststore.type=PEM
ssl.truststore.location={self.authority}
ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
{login.format("plain", f"plain.PlainLoginModule required {users}")}
{login.format("scram-sha-512", "scram.ScramLoginModule required")}
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS;User:CN=client
auto.create.topics.enable=false
group.min.session.timeout.ms=2000
transaction.abort.timed.out.transaction.cleanup.interval.ms=1000
"""
