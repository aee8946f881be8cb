-- A version-1 store, kept as text so that no change to the writer can change it.
PRAGMA application_id = 1852596844;
PRAGMA user_version = 1;
CREATE TABLE feeds (id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, etag TEXT, modified TEXT, failures INTEGER NOT NULL DEFAULT 0, next_try REAL NOT NULL DEFAULT 0, error TEXT);
CREATE TABLE feed_tags (feed INTEGER, kind TEXT, tag TEXT, PRIMARY KEY (feed, kind, tag)) WITHOUT ROWID;
CREATE TABLE hosts (host TEXT PRIMARY KEY, next_try REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE articles (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, time INTEGER, url TEXT NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE article_tags (article INTEGER, kind TEXT, tag TEXT, PRIMARY KEY (article, kind, tag)) WITHOUT ROWID;
CREATE TABLE carried (article INTEGER, feed INTEGER, PRIMARY KEY (article, feed)) WITHOUT ROWID;
CREATE TABLE to_fetch (article INTEGER PRIMARY KEY, private_ok INTEGER NOT NULL, failures INTEGER NOT NULL DEFAULT 0, next_try REAL NOT NULL DEFAULT 0);
CREATE TABLE scans (article INTEGER PRIMARY KEY, story INTEGER NOT NULL, phrases BLOB NOT NULL);
CREATE TABLE sketches (hash INTEGER, article INTEGER, PRIMARY KEY (hash, article)) WITHOUT ROWID;
CREATE TABLE phrases (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE, stories INTEGER NOT NULL);
CREATE TABLE contexts (phrase INTEGER, number INTEGER, text TEXT NOT NULL, start INTEGER NOT NULL, PRIMARY KEY (phrase, number)) WITHOUT ROWID;
CREATE TABLE readings (model TEXT, phrase INTEGER, number INTEGER, chances BLOB NOT NULL, PRIMARY KEY (model, phrase, number)) WITHOUT ROWID;
CREATE VIEW tags AS SELECT article, kind, tag FROM article_tags UNION ALL SELECT article, kind, tag FROM carried JOIN feed_tags USING (feed);

INSERT INTO feeds (id, url) VALUES (1, 'https://example.org/rss');
INSERT INTO feed_tags VALUES (1, 'topic', 'science');
INSERT INTO articles VALUES (1, 'example.org/a', 1704067200, 'https://example.org/a', 'a prize', 'It went to Ada Lovelace.');
INSERT INTO carried VALUES (1, 1);
INSERT INTO scans VALUES (1, 1, x'01000000');
INSERT INTO phrases VALUES (1, 'Ada Lovelace', 1);
INSERT INTO contexts VALUES (1, 1, 'It went to Ada Lovelace.', 11);
INSERT INTO readings VALUES ('dslim/distilbert-NER', 1, 1, x'003c003c003c0000');
