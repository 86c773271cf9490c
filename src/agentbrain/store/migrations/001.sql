CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('replica', lower(hex(randomblob(8))));

-- The truth. `seq` is this store's own order of arrival.
CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    stream TEXT NOT NULL,
    type TEXT NOT NULL,
    version INTEGER NOT NULL,
    project TEXT NOT NULL,
    origin TEXT NOT NULL,
    actor TEXT NOT NULL,
    replica TEXT NOT NULL,
    clock INTEGER NOT NULL,
    time INTEGER NOT NULL,
    body TEXT NOT NULL,
    channel TEXT NOT NULL,      -- the one that brought it, or empty if it was written here
    is_trusted INTEGER NOT NULL,
    is_secondhand INTEGER NOT NULL
);
CREATE INDEX events_by_stream ON events (stream, clock);
CREATE INDEX events_by_type ON events (type, time, project);

-- Views, folded from the events.
CREATE TABLE memories (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    revision INTEGER NOT NULL,  -- `seq` of the stream's latest arrival
    kind TEXT NOT NULL,
    project TEXT NOT NULL,      -- empty when global
    area TEXT NOT NULL,
    agent TEXT NOT NULL,
    origin TEXT NOT NULL,
    status TEXT NOT NULL,       -- a decision's outcome, a lesson's type, a fact's polarity or a digest's client
    warns INTEGER NOT NULL,
    routed INTEGER NOT NULL,    -- whether the router may offer it
    starts INTEGER NOT NULL,    -- when it holds
    ends INTEGER NOT NULL,
    hits INTEGER NOT NULL,      -- how often a lesson was recorded
    passes INTEGER NOT NULL,
    fails INTEGER NOT NULL,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    title_hash TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    planned_in TEXT NOT NULL,   -- the session whose edit gate this opens
    plan_file TEXT NOT NULL
);
CREATE INDEX memories_by_revision ON memories (revision);
CREATE INDEX memories_by_age ON memories (created);
CREATE INDEX memories_by_text ON memories (text_hash);
CREATE INDEX memories_by_agent ON memories (agent, updated, project, kind, origin, warns, area);
CREATE INDEX outcomes_by_agent ON memories (agent, status, project, origin, created)
    WHERE kind = 'decision' AND origin != 'git';
CREATE INDEX memories_by_session ON memories (planned_in, created) WHERE planned_in != '';
CREATE INDEX plans_by_area ON memories (area, created) WHERE plan_file != '';
CREATE INDEX failures_by_area ON memories (area, updated, project, agent, origin, kind) WHERE warns;
CREATE INDEX failures_by_title ON memories (title_hash) WHERE warns;
CREATE INDEX memories_routed ON memories (project, kind) WHERE routed;
CREATE INDEX memories_by_start ON memories (starts) WHERE kind = 'fact';
CREATE INDEX memories_by_end ON memories (ends) WHERE kind = 'fact';
CREATE INDEX lessons_by_type ON memories (status, hits, passes, fails, project, updated) WHERE kind = 'lesson';
CREATE INDEX others_by_age ON memories (kind, updated, project) WHERE kind != 'decision';

CREATE TABLE anchors (
    memory INTEGER NOT NULL,
    kind TEXT NOT NULL,
    segments TEXT NOT NULL,     -- a path or a symbol as /one/two/, so that only whole segments match
    PRIMARY KEY (memory, kind, segments)
) WITHOUT ROWID;

-- What the edit hook says about a file, ready to print.
CREATE TABLE file_notes (
    memory TEXT NOT NULL,
    project TEXT NOT NULL,
    path TEXT NOT NULL,
    updated INTEGER NOT NULL,
    note TEXT NOT NULL,
    drift TEXT NOT NULL         -- what had become of the memory's code when that was last checked
);
CREATE INDEX file_notes_by_path ON file_notes (path, updated, project);
CREATE INDEX file_notes_by_memory ON file_notes (memory);

-- What brings a fact up whatever the wording: a phase, a tag, a path's glob, or a command that it forbids.
CREATE TABLE triggers (
    memory TEXT NOT NULL,
    version TEXT NOT NULL,      -- the id of one of the topic's facts
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    pattern TEXT NOT NULL,
    starts INTEGER NOT NULL,
    ends INTEGER NOT NULL,
    passes INTEGER NOT NULL,
    fails INTEGER NOT NULL,
    note TEXT NOT NULL          -- ready for a hook to print
);
CREATE INDEX triggers_by_kind ON triggers (kind, project, pattern);
CREATE INDEX triggers_by_memory ON triggers (memory);

CREATE VIRTUAL TABLE memory_terms USING fts5 (terms, tokenize = 'ascii');
INSERT INTO memory_terms (memory_terms, rank) VALUES ('secure-delete', 1);

CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    status TEXT NOT NULL,
    agent TEXT NOT NULL,        -- who has it, or had it last
    owner TEXT NOT NULL,        -- the session that has it now
    worker TEXT NOT NULL,       -- whom it was delegated to
    has_worktree INTEGER NOT NULL,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX tasks_by_status ON tasks (project, status, updated);
CREATE INDEX tasks_by_owner ON tasks (owner) WHERE owner != '';

CREATE TABLE checkpoints (id TEXT NOT NULL UNIQUE, task TEXT NOT NULL, time INTEGER NOT NULL);
CREATE INDEX checkpoints_by_task ON checkpoints (task, time);

CREATE TABLE messages (
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    time INTEGER NOT NULL,
    origin TEXT NOT NULL,
    sender TEXT NOT NULL,
    client_session TEXT NOT NULL,   -- the sender's, like the next
    task_session TEXT NOT NULL,
    recipient TEXT NOT NULL,
    task TEXT NOT NULL,
    text TEXT NOT NULL,
    waits_until INTEGER NOT NULL    -- 0 once nobody is left to deliver it to
);
CREATE INDEX messages_by_age ON messages (project, time);
CREATE INDEX messages_waiting ON messages (waits_until);

-- The results that wait for a verdict.
CREATE TABLE open_reviews (
    task TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    result TEXT NOT NULL,       -- changes with each new result
    worker TEXT NOT NULL,
    voters TEXT NOT NULL,       -- a JSON list of those who have voted
    sealed TEXT NOT NULL,       -- and one of the sessions in which votes were cast
    checked TEXT NOT NULL,      -- a hash of the checks that it has a receipt for
    is_landing INTEGER NOT NULL
) WITHOUT ROWID;

-- What closed reviews say of each agent.
CREATE TABLE review_marks (
    stream TEXT NOT NULL,
    project TEXT NOT NULL,
    agent TEXT NOT NULL,
    kind TEXT NOT NULL,
    tenths INTEGER NOT NULL,    -- of a point of reputation
    time INTEGER NOT NULL
);
CREATE INDEX review_marks_by_stream ON review_marks (stream);
CREATE INDEX review_marks_by_project ON review_marks (project, time);

-- Caches, filled after the commit.
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    model TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (text_hash, model)
);
CREATE TABLE vector_backlog (memory INTEGER PRIMARY KEY, urgent INTEGER NOT NULL);
CREATE INDEX vector_backlog_by_urgency ON vector_backlog (urgent);

-- Local to this machine.
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    family TEXT NOT NULL        -- equal for projects that the user linked
) WITHOUT ROWID;

CREATE TABLE checkouts (
    folder TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    root_commit TEXT NOT NULL,
    remote TEXT NOT NULL,
    declared TEXT NOT NULL,     -- the id last seen in project.json
    stamp TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE activity (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    session TEXT NOT NULL,
    subagent TEXT NOT NULL,
    project TEXT NOT NULL,
    time INTEGER NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (kind, key, session, subagent)
);
CREATE INDEX activity_by_session ON activity (session, kind);
CREATE INDEX activity_by_age ON activity (time);

-- What agents did and said, as it happened. It expires like the activity.
CREATE TABLE feed (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    project TEXT NOT NULL,
    folder TEXT NOT NULL,       -- the top of the working tree
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX feed_by_session ON feed (session);
CREATE INDEX feed_by_file ON feed (text, folder) WHERE kind = 'edit';
CREATE INDEX feed_by_age ON feed (time);

CREATE TABLE presence (
    session TEXT NOT NULL,      -- as in the feed
    name TEXT NOT NULL,
    project TEXT NOT NULL,
    started INTEGER NOT NULL,
    time INTEGER NOT NULL,
    status TEXT NOT NULL,
    task TEXT NOT NULL,
    talking_to TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (session, name, project)
) WITHOUT ROWID;

-- What heartbeats said.
CREATE TABLE chat (
    project TEXT NOT NULL,
    time INTEGER NOT NULL,
    sender TEXT NOT NULL,
    recipient TEXT NOT NULL,
    text TEXT NOT NULL
);

CREATE TABLE deliveries (
    message TEXT NOT NULL,
    agent TEXT NOT NULL,
    session TEXT NOT NULL,      -- empty when it went to the agent as a whole
    PRIMARY KEY (message, agent, session)
) WITHOUT ROWID;

CREATE TABLE current_tasks (folder TEXT PRIMARY KEY, task TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE task_queue (position INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT NOT NULL UNIQUE);

CREATE TABLE task_sessions (
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    task TEXT NOT NULL,         -- the one that it began with
    agent TEXT NOT NULL,
    mode TEXT NOT NULL,
    folder TEXT NOT NULL,
    client_session TEXT NOT NULL,
    is_held INTEGER NOT NULL,   -- whether a process holds its lock for as long as it lives
    started INTEGER NOT NULL,
    ended INTEGER NOT NULL,     -- 0 while it lives
    ending TEXT NOT NULL,
    reason TEXT NOT NULL,
    resets INTEGER NOT NULL,    -- when its usage limit ends, if it hit one and that is known
    prompt TEXT NOT NULL,
    is_reviewer INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX live_sessions ON task_sessions (project) WHERE ended = 0;
CREATE INDEX sessions_by_task ON task_sessions (task);
CREATE INDEX sessions_by_agent ON task_sessions (agent, started);

CREATE TABLE savings (
    session TEXT NOT NULL,
    path TEXT NOT NULL,
    time INTEGER NOT NULL,
    raw_tokens INTEGER NOT NULL,
    san_tokens INTEGER NOT NULL,
    reread INTEGER NOT NULL,
    project TEXT NOT NULL
);
CREATE INDEX savings_by_file ON savings (session, path);
CREATE INDEX savings_by_age ON savings (time);

-- How much was put into agents' contexts. None of the text is here. It expires like the activity.
CREATE TABLE spoken (
    time INTEGER NOT NULL,
    project TEXT NOT NULL,
    channel TEXT NOT NULL,      -- hook or tool
    tokens INTEGER NOT NULL,
    warning TEXT NOT NULL       -- what it warned about, if anything: a plan, prompt, file or command
);
CREATE INDEX spoken_by_age ON spoken (time);

-- How far each transcript has been read. None of its text is here.
CREATE TABLE transcripts (
    path TEXT NOT NULL,
    part TEXT NOT NULL,         -- the session, where one file holds many
    client TEXT NOT NULL,
    digest TEXT NOT NULL,       -- empty until the transcript names its session
    session TEXT NOT NULL,
    subagent TEXT NOT NULL,
    folder TEXT NOT NULL,
    started INTEGER NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    stamp TEXT NOT NULL,        -- its size and time when it was last read
    position INTEGER NOT NULL,
    seal TEXT NOT NULL,         -- a hash of some of what lies before `position`
    PRIMARY KEY (path, part)
) WITHOUT ROWID;
CREATE INDEX transcripts_by_digest ON transcripts (digest);

-- The ways by which projects' events leave and arrive. No credential is here.
CREATE TABLE sync_channels (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    project TEXT NOT NULL,
    place TEXT NOT NULL,
    is_trusted INTEGER NOT NULL DEFAULT 0,
    has_global INTEGER NOT NULL DEFAULT 0,
    has_digests INTEGER NOT NULL DEFAULT 0,
    sent INTEGER NOT NULL DEFAULT 0,    -- it holds all that it should, up to this `seq`
    synced INTEGER NOT NULL DEFAULT 0,
    behind INTEGER NOT NULL DEFAULT 0,  -- how much it had left for us when we last heard
    error TEXT NOT NULL DEFAULT '',
    failing_since INTEGER NOT NULL DEFAULT 0,
    refused INTEGER NOT NULL DEFAULT 0,
    refusal TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

-- The events past `sent` that a channel is known to hold.
CREATE TABLE sync_carried (channel TEXT NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (channel, seq)) WITHOUT ROWID;

-- How far a channel has been read, in its own terms.
CREATE TABLE sync_marks (
    channel TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (channel, name)
) WITHOUT ROWID;

-- The ids that a project has on other machines.
CREATE TABLE project_aliases (project TEXT NOT NULL, alias TEXT NOT NULL, PRIMARY KEY (project, alias)) WITHOUT ROWID;

CREATE TABLE jobs (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    lease_ends INTEGER NOT NULL
) WITHOUT ROWID;
