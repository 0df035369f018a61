//! Debian's nginx, which hands requests to its nodes in turn.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

use tempfile::TempDir;

use super::eventually;

pub struct Proxy {
    pub address: String,
    /// Keeps the port until nginx takes it, since the nodes have to be told it first.
    reserved: Option<TcpListener>,
    process: Option<Child>,
    folder: TempDir,
}

impl Proxy {
    pub fn reserve() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        Self { address, reserved: Some(listener), process: None, folder: TempDir::new().unwrap() }
    }

    /// Each answer names the node that gave it in `X-Node`.
    pub fn start(&mut self, nodes: &[&str]) {
        let servers =
            String::from_iter(nodes.iter().map(|node| format!("server {node} max_fails=0;")));
        let buffers = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let address = &self.address;
        let settings = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                access_log off; {buffers}
                upstream wiki {{ {servers} }}
                server {{
                    listen {address};
                    location / {{
                        proxy_pass http://wiki;
                        proxy_set_header Host $http_host;
                        proxy_set_header X-Forwarded-For $remote_addr;
                        add_header X-Node $upstream_addr always;
                    }}
                }}
            }}"
        );
        std::fs::write(self.folder.path().join("nginx.conf"), settings).unwrap();
        self.reserved = None;
        let mut command = Command::new("/usr/sbin/nginx");
        command.arg("-p").arg(self.folder.path()).args(["-c", "nginx.conf", "-e", "error.log"]);
        self.process = Some(command.spawn().expect("nginx is installed"));
        eventually("nginx listened", || TcpStream::connect(address).is_ok());
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            let _ = (process.kill(), process.wait());
        }
    }
}
