//! Serving a game to one browser, on the loopback address.
//!
//! Other users of the machine, and other sites in the browser, can reach that address too. So every
//! request must carry the secret that is in the printed address, and must come from the page itself.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use oxhttp::Server;
use oxhttp::model::header::{self, HeaderName, HeaderValue};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};

use super::exchange::{Question, STALE, Table};
use super::game::Game;
use super::search::Progress;
use crate::cli::problem::Problem;
use crate::cli::terminal;

const MAX_BODY_BYTES: u64 = 1024;
const TEXT: &str = "text/plain; charset=utf-8";
const MAX_CONNECTIONS: usize = 64;
/// A connection that is silent for this long is closed.
const PATIENCE: Duration = Duration::from_secs(60);

/// What a request that has been let in asks for.
enum Wanted {
    Page,
    /// These two with the revision that the asking page shows, if it says so.
    SavedPage(Option<u64>),
    SavedTrace(Option<u64>),
    Answer(Question),
}

/// Requests about a search cannot wait for the game, which is busy with it.
enum Errand {
    ForGame(Wanted),
    Progress,
    Cancel,
}

/// The library's own body cannot go from one thread to another.
type Reply = Response<Vec<u8>>;

type Refusal = (StatusCode, &'static str);

/// Serves until the program is interrupted. Port 0 stands for any that is free.
pub fn serve(game: Game, assumes: &'static str, port: u16) -> Result<(), Problem> {
    let unusable = |error: io::Error| {
        Problem::machine(format!(
            "cannot listen on port {port}: {error}; choose another --port, or give none"
        ))
    };
    // The server cannot tell which port it was given, so a free one is found first.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .and_then(|it| it.local_addr())
        .map_err(unusable)?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret)
        .map_err(|error| Problem::machine(format!("cannot make a secret: {error}")))?;
    let door =
        Door { host: address.to_string(), path: format!("/{:032x}/", u128::from_le_bytes(secret)) };
    let invitation = format!(
        "Open this address in your browser. Ctrl-C ends the game.\n\n  http://{}{}\n\n",
        door.host, door.path
    );

    // The server has a thread for each connection. They hand their requests to this one, in turn.
    let (requests, waiting) = mpsc::channel::<(Wanted, mpsc::Sender<Reply>)>();
    let progress = Arc::new(Progress::default());
    let mut table = Table::new(game, assumes, Arc::clone(&progress));
    let server = Server::new(move |request| {
        let reply = door.admit(request).and_then(|errand| {
            let Errand::ForGame(wanted) = errand else {
                if matches!(errand, Errand::Cancel) {
                    progress.cancel();
                }
                return Ok(response(StatusCode::OK, [TEXT, "inline"], progress.text().into()));
            };
            let (sender, receiver) = mpsc::channel();
            let reply = requests.send((wanted, sender)).ok().and_then(|()| receiver.recv().ok());
            reply.ok_or((StatusCode::SERVICE_UNAVAILABLE, "the game has ended"))
        });
        reply.unwrap_or_else(refuse).map(Body::from)
    });
    let server =
        server.with_global_timeout(PATIENCE).with_max_concurrent_connections(MAX_CONNECTIONS);
    server.bind(address).spawn().map_err(unusable)?;
    terminal::print(&invitation)?;

    for (wanted, sender) in waiting {
        let response = respond(&mut table, wanted);
        let failed =
            |problem: Problem| refuse((StatusCode::INTERNAL_SERVER_ERROR, &problem.message));
        // The browser may have gone meanwhile.
        let _ = sender.send(response.unwrap_or_else(failed));
    }
    Ok(())
}

struct Door {
    /// "127.0.0.1:PORT".
    host: String,
    /// "/SECRET/".
    path: String,
}

impl Door {
    fn admit(&self, request: &mut Request<Body>) -> Result<Errand, Refusal> {
        let values = |name| request.headers().get_all(name).iter().map(HeaderValue::as_bytes);
        // Another site's name can be made to resolve to this address, but it shows in these headers.
        let origin = format!("http://{}", self.host);
        let is_from_the_page = values(header::ORIGIN).eq([origin.as_bytes()]);
        let is_visit = values(header::ORIGIN).next().is_none() && request.method() == Method::GET;
        let is_for_this_host = values(header::HOST).eq([self.host.as_bytes()]);
        let parts = request.uri().path().split_at_checked(self.path.len());
        let name = parts.filter(|(path, _)| is_same_secret(path, &self.path)).map(|(_, name)| name);
        let name = name.filter(|_| is_for_this_host && (is_from_the_page || is_visit));
        let name = name.ok_or((StatusCode::FORBIDDEN, "open the address that 'play' printed"))?;
        let query = request.uri().query().and_then(|it| it.strip_prefix("revision="));
        let revision = query.and_then(|it| it.parse().ok());
        Ok(Errand::ForGame(match (request.method().as_str(), name) {
            ("GET", "") => Wanted::Page,
            ("GET", "played.html") => Wanted::SavedPage(revision),
            ("GET", "played.jsonl") => Wanted::SavedTrace(revision),
            ("POST", "order") => Wanted::Answer(read_question(request.body_mut())?),
            ("POST", "progress") => return Ok(Errand::Progress),
            ("POST", "cancel") => return Ok(Errand::Cancel),
            _ => return Err((StatusCode::NOT_FOUND, "there is no such page")),
        }))
    }
}

/// It takes the same time wherever the two differ, so that a secret cannot be guessed in pieces.
fn is_same_secret(given: &str, secret: &str) -> bool {
    given.bytes().zip(secret.bytes()).fold(0, |sum, (one, other)| sum | (one ^ other)) == 0
}

fn read_question(body: &mut Body) -> Result<Question, Refusal> {
    if body.len().is_none_or(|bytes| bytes > MAX_BODY_BYTES) {
        return Err((
            StatusCode::PAYLOAD_TOO_LARGE,
            "an order must state its length, and be short",
        ));
    }
    let question = serde_json::from_reader(body.take(MAX_BODY_BYTES));
    question.map_err(|_| (StatusCode::BAD_REQUEST, "that is not an order"))
}

fn respond(table: &mut Table, wanted: Wanted) -> Result<Reply, Problem> {
    const HTML: &str = "text/html; charset=utf-8";
    let (kind, disposition, body) = match wanted {
        Wanted::SavedPage(Some(shown)) | Wanted::SavedTrace(Some(shown))
            if shown != table.revision =>
        {
            let reason =
                format!("{STALE} Go back and reload, to see the game that would be saved.");
            return Ok(refuse((StatusCode::CONFLICT, &reason)));
        }
        Wanted::Page => (HTML, "inline", table.page(true)?),
        Wanted::SavedPage(_) => (HTML, "attachment", table.page(false)?),
        Wanted::SavedTrace(_) => ("application/jsonl", "attachment", table.trace()?),
        Wanted::Answer(question) => {
            let answer = serde_json::to_vec(&table.answer(question)?).map_err(Problem::machine)?;
            ("application/json", "inline", answer)
        }
    };
    Ok(response(StatusCode::OK, [kind, disposition], body))
}

fn refuse((status, reason): (StatusCode, &str)) -> Reply {
    response(status, [TEXT, "inline"], reason.into())
}

fn response(status: StatusCode, [kind, disposition]: [&'static str; 2], body: Vec<u8>) -> Reply {
    let headers: [(HeaderName, &str); 6] = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_DISPOSITION, disposition),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ];
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
