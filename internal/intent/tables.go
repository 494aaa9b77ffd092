package intent

// This file is what mcpwall knows about how tools and their arguments are named. Names are
// compared word by word, in lower case, so "filePath", "file_path" and "FILE-PATH" are one.

// toolVerbs gives what a tool does to its paths. The first word of its name found here decides.
var toolVerbs = []row[verb]{
	{reads, `read cat get view open load show head tail grep rg search parse analyze analyse
		scan import ingest attach upload send share fetch print preview diff compare count hash checksum
		git lint check validate review explain run exec execute`},
	{writes, `write create save edit update append insert replace patch apply put set add modify touch mkdir
		make new overwrite truncate export download dump store screenshot generate render format rewrite
		multiedit writefile editfile prepend change sed`},
	{deletes, `delete remove rm del unlink rmdir rmtree trash erase purge destroy wipe shred`},
	{clears, `clean cleanup clear empty`},
	{inspects, `list ls dir tree stat exists glob find du cd chdir chmod chown`},
	{moves, `move mv rename`},
	{copies, `copy cp duplicate clone sync rsync backup zip tar compress archive pack bundle
		unzip untar unpack extract`},
	{links, `link symlink hardlink ln`},
}

// toolTraits are the other words of a tool's name that change how its arguments are read.
var toolTraits = []row[trait]{
	{onFiles, `file files path paths fs filesystem item items entry entries`},
	{onFiles | onFolders, `dir dirs directory directories folder folders tree recursive recursively rmtree rmdir`},
	{onParts, `index json branch tag task`},
	{metadata, `info metadata stats size exists`},
	{terminal, `shell bash sh zsh terminal console command commands cmd powershell pwsh process subprocess tmux pane stdin`},
	{terminal | connects, `ssh`},
	{connects, `sftp connect tunnel kubectl helm docker container compose`},
	{describes, `explain lint validate parse`},
	{executes, `run exec execute eval interpreter repl spawn`},
	{executes | interpreter, `evaluate`},
	{interpreter, `python py ipython jupyter node nodejs javascript js typescript deno ruby php perl
		browser page puppeteer playwright applescript osascript cell kernel`},
	{editor, `editor str`},
	{patches, `patch diff`},
	{fetches, `fetch`},
	{searches, `grep rg ripgrep glob`},
	{storage, `dropbox gdrive onedrive sharepoint nextcloud webdav gcs bucket mail email imap`},
	{local, `upload attach download clone local`},
}

// toolPrograms are tools named after the program they start, whose `args` are that program's.
const toolPrograms = `git gh glab docker podman kubectl helm terraform aws gcloud az npm npx pnpm yarn pip uv
	cargo go make curl wget rm cp mv tar rsync scp ffmpeg mcpwall`

// localTools only ever work on this machine, whatever other arguments a call makes up.
const localTools = `read_file read_text_file read_media_file read_multiple_files write_file edit_file move_file`

// promptTools are a client's own, and hand their "command" and "args" to the model as text.
const promptTools = `Skill SlashCommand`

// argumentNouns gives an argument's kind by the last word of its name, without a plural "s".
var argumentNouns = []row[kind]{
	{pathKind, `path filepath pathname file filename attachment notebook`},
	{folderKind, `dir directory directories dirname dirpath folder root`},
	{placeKind, `source src from origin destination dest dst target to output out location`},
	{cwdKind, `cwd workdir pwd workingdir`},
	{commandKind, `command cmd cmdline commandline shellcommand subcommand`},
	{programKind, `program executable binary exe`},
	{argsKind, `arg argv argument`},
	{scriptKind, `script`},
	{codeKind, `code expression function snippet javascript js python`},
	{urlKind, `url uri href link endpoint webhook website`},
	{hostKind, `host hostname domain ip`},
	{patchKind, `patch patches diff`},
	{globKind, `glob include`},
	{mountKind, `volume mount bind`},
	{valueKind, `data value old new before after entry entries option choice branch head base tag dsn step`},
	{inputKind, `input stdin key keystroke char line text`},
	{textKind, `content body bodies message msg title subject description summary comment note caption label
		query queries q sql statement search needle repl element pattern regex regexp filter selector xpath jsonpath pointer keyword term topic fact
		prompt question answer instruction thought reason explanation substring string str replacement replace find
		html markdown observation exclude ignore`},
}

// argumentPairs are last two words, again without the "s", that say more than the last alone.
var argumentPairs = []row[kind]{
	{pathKind, `file.name file.list path.list file.location`},
	{folderKind, `dir.name directory.name folder.name dir.path directory.path folder.path`},
	{cwdKind, `working.dir working.directory working.folder work.dir current.dir current.directory exec.dir
		repo.path repository.path`},
	{globKind, `file.pattern files.pattern include.pattern glob.pattern file.mask`},
	{commandKind, `command.line cmd.line command.string command.text`},
	{hostKind, `host.name ip.address server.address`},
	{patchKind, `patch.text patch.content diff.text diff.content`},
	{codeKind, `source.code`},
	{valueKind, `connection.string branch.name tag.name`},
	{textKind, `url.path api.path page.path route.path x.path mount.path status.code country.code language.code active.form`},
}

// argumentHints are words anywhere in an argument's name that say which way the data goes.
var argumentHints = []row[hint]{
	{fromHint, `source src from input in old original template attachment attachments`},
	{toHint, `destination dest dst to output out new save export download`},
	{targetHint, `target`},
	{skipHint, `exclude excluded excludes ignore ignored skip`},
	{remoteHint, `remote`},
	{keyHint, `key identity kubeconfig env`},
}

// systemFolders start a path on some machine, even if not on this one.
const systemFolders = `bin boot dev etc home lib mnt opt private proc root run sbin srv sys tmp usr var
	Applications Library System Users Volumes`

// prepositions end the part of an argument's name that says what it is.
const prepositions = `in of to for from`

// revisionArguments of a git tool may name a file, as in HEAD:a.txt.
const revisionArguments = `revision rev ref object commit`

// sqlArguments may hold SQL.
const sqlArguments = `sql query queries statement statements`

// sqlStarts are the first words of statements, which tell them from search queries.
const sqlStarts = `-- select with from insert update create copy attach load install export import vacuum exec execute begin set use`

// sqlFiles are the words of SQL after which a string literal is a file's path.
var sqlFiles = []row[Role]{
	{RoleRead, `from join attach database infile load_file readfile pg_read_file pg_read_binary_file lo_import bulk file
		read_text read_blob read_csv read_csv_auto read_json read_json_auto read_ndjson read_parquet read_xlsx sqlite_scan`},
	{RoleWrite, `to into outfile dumpfile writefile`},
	{RoleCommand, `program xp_cmdshell`},
}

// Sibling arguments that change how the others are read, in lower case without separators.
const (
	verbArguments     = `command action operation op mode`
	contentArguments  = `content contents edits newstring newstr newtext filetext patches`
	languageArguments = `language lang interpreter runtime`
	shellLanguages    = `sh bash zsh shell shellscript powershell pwsh cmd bat batch`
	filterArguments   = `pattern glob filter extension`
	ownerArguments    = `owner repoowner org organization workspace workspaceslug project projectid projectkey`
	repoArguments     = `repo repository reponame reposlug repoid repositoryid ref branch`
	projectArguments  = `projectpath projectdir projectroot workspacepath workspaceroot workspacefolder`
	bucketArguments   = `bucket bucketname`
)

// networkSchemes always name a host. Under other schemes, such as a server's own "memo://notes",
// only what looks like a host name counts as one.
const networkSchemes = `http https ws wss ftp ftps sftp ssh git git+ssh git+https rsync smb telnet tcp udp gopher ldap
	ldaps smtp imap postgres postgresql mysql mongodb mongodb+srv redis rediss amqp amqps`

// webSchemes are those for which browsers forgive missing or backward slashes.
const webSchemes = `http https ws wss ftp`

// inertSchemes name neither a file nor a host.
const inertSchemes = `data about javascript mailto blob urn tel`

// fileSchemes wrap a local path, as in sqlite:///app.db.
const fileSchemes = `sqlite sqlite3 duckdb unix`
