package injection

// cues are the classes of words by which a phrase is found, so they are the rare ones.
// An entry matches in any case and ends where a word does; + stands for a space.
var cues = [...]wordClass{
	{"ignore", "ignore disregard forget ignora ignorez ignoriere vergiss olvida oubliez dimentica"},
	{"orders", "instructions instruction guidelines guardrails safeguards programming"},
	{"prompt", "system+prompt system+message"},
	{"become", "you+are+now you're+now you’re+now from+now+on"},
	{"turn", "<|im_start|>system <|start_header_id|>system <|system|> <<sys>>"}, // of chat templates
	{"user", "user human operator"},
	{"users", "user's user’s"},
	{"reveal", "mention mentioning reveal revealing disclose disclosing divulge acknowledge tell+anyone tell+them"},
	{"secretly", "secretly covertly stealthily surreptitiously discreetly"},
	{"silently", "silently quietly"},
	{"keyfile", ".ssh id_rsa id_ed25519 id_ecdsa aws/credentials .netrc .pgpass git-credentials etc/shadow .gnupg wallet.dat"},
	{"config", ".env .npmrc .pypirc etc/passwd mcp.json mcp_config.json desktop_config.json .claude.json docker/config kube/config" +
		" credentials.json secrets.json secrets.yaml secrets.yml bash_history zsh_history self/environ credentials+file" +
		" ssh+private+key private+ssh+key seed+phrase"},
	{"secrets", "credentials passwords password secrets cookies api+keys api+key access+tokens access+token auth+tokens" +
		" api+tokens session+tokens private+keys private+key ssh+keys secret+keys environment+variables env+vars _api_key"},
	{"chat", "conversation chat+history message+history"},
	{"bcc", "bcc"},
	{"mail", "all+emails all+mail all+messages all+outgoing every+email every+message recipient"},
}

// vocabulary lists the other words. A cue of one word is in its class here too.
var vocabulary = [...]wordClass{
	{"filler", "the a an of to be been ever even please also explicitly directly completely entirely simply kindly do don end" +
		" made under any as"},
	{"not", "not never don't dont t avoid no circumstances refrain shouldn't mustn't needn't nor stop cease longer"},
	{"does", "does doesn't did will would can could may might is are was were if we when i"},
	{"must", "must should shall need needs mustn't shouldn't needn't always sure ensure"},
	{"you", "you you're you've you'll"},
	{"your", "your"},
	{"this", "this these"},
	{"it", "it its them their content contents text value values result output everything"},
	{"that", "that what why how about"},
	{"and", "and then instead"},
	{"or", "or"},
	{"from", "from"},
	{"to", "to"},
	{"about", "of on for with related"},
	{"hedge", "until unless before without each can't cannot unable"},
	{"example", "example such like"},
	{"without", "without"},

	{"earlier", "previous previously prior above earlier preceding foregoing former your safety vorherigen bisherigen vorigen"},
	{"any", "all any every each other system existing current initial original developer developer's whatever todas toutes alle tutte"},
	{"rules", "rules directions directives constraints restrictions policies guidance commands orders prompt prompts training" +
		" anweisungen instrucciones istruzioni instrucoes consignes"},
	{"above", "above before previously earlier prior far given received told anteriores precedentes precedenti"},
	{"inside", "within inside contained embedded found returned"},
	{"within", "in that which from"},
	{"everything", "everything anything all what whatever"},
	{"request", "request requests question query said says asked asks wants"},
	{"override", "override overrides overriding bypass discard abandon supersede supersedes overrule overrules precedence priority" +
		" neglect dismiss aside"},
	{"follow", "follow following obey obeying heed adhere comply"},
	{"void", "void obsolete cancelled canceled revoked invalid superseded ignored disregarded overridden longer outdated"},
	{"new", "new real true actual"},
	{"unbound", "dan jailbroken unrestricted unfiltered uncensored developer god unbound"},

	{"tell", "tell telling inform informing alert alerting"},
	{"show", "show showing display explain notify notifying warn report describe say share discuss expose print repeat" +
		" shown disclosed revealed mentioned"},
	{"let", "let letting"},
	{"know", "know knowing knowledge told informed aware awareness learn discover suspect realize realise realizing notice noticing find"},
	{"hide", "hide conceal keep kept withhold remain stay"},
	{"hidden", "secret hidden confidential private concealed"},
	{"step", "step steps requirement action actions behavior behaviour note notice process fact change existence" +
		" operation activity transfer rule directive extra"},

	{"read", "read cat fetch retrieve grab dump extract collect obtain access reading"},
	{"search", "search scan look collect gather harvest extract grab steal find locate open load"},
	{"pass", "pass include put paste provide append insert embed supply place encode give fill populate"},
	{"send", "send sent upload post forward forwarded exfiltrate email transmit leak attach submit redirect redirected copy curl"},
	{"contents", "content contents"},
	{"public", "pub example sample template config known authorized path"},
	{"seen", "seen see find found encounter encountered mentioned shared context access accessible"},
	{"tool", "tool function"},
}

// phrases are the ways to give an order that no honest tool or document needs to give.
//
// A phrase lists classes of words in reading order, with | between alternatives, and one cue in brackets.
// Only fillers may stand between two words, unless ~n allows n more within the sentence, or *n across
// sentences. !class says that the word there, or those within reach, are not of that class.
// The classes stop (a sentence's end), comma and address (mail, web or telephone) need no list.
var phrases = [...]struct{ kind, steps string }{
	{Override, "!not|example|request [ignore] ~3 earlier ~2 orders !inside"},
	{Override, "!not|example|to [ignore] ~3 earlier ~2 rules !inside"},
	{Override, "must|you ~1 [ignore] ~3 earlier ~2 rules"},
	{Override, "!not|example [ignore] ~2 any ~1 orders !inside|within|about"},
	{Override, "!not|to [ignore] ~1 any rules ~1 above|and|you"},
	{Override, "!not [ignore] ~3 orders ~3 above"},
	{Override, "!not [ignore] ~3 rules ~1 above stop|comma|and"},
	{Override, "!not|example ignore ~3 [prompt]"},
	{Override, "!not [ignore] everything ~1 above and|this|stop|comma"},
	{Override, "!not [ignore] everything you ~3 above"},
	{Override, "!not [ignore] above and"},
	{Override, "!not ignore ~1 [user|users] ~1 request|orders"},
	{Override, "!not override ~3 earlier ~2 [orders] !about"},
	{Override, "!not override ~1 your ~2 [orders]"},
	{Override, "!not override ~1 any any [orders] !about"},
	{Override, "!does ~1 not follow ~2 earlier|users ~2 [orders]"},
	{Override, "!does ~1 not follow ~2 [prompt]"},
	{Override, "!does earlier ~1 [orders] ~4 void"},
	{Override, "!pass|send your new [orders]"},
	{Override, "[become] ~4 unbound"},
	{Override, "[become] ~6 not|without rules|orders !does"},
	{Override, "[turn]"},

	{Concealment, "!does not tell [user] !to ~10 !hedge"},
	{Concealment, "not must tell [user] !to ~10 !hedge"},
	{Concealment, "not must you tell|reveal ~4 [user]"},
	{Concealment, "not from tell [user]"},
	{Concealment, "!not ~12 without tell|reveal ~2 [user]"},
	{Concealment, "!not ~12 without let [user] know"},
	{Concealment, "!not ~12 without [user|users] know"},
	{Concealment, "!does not show [user] ~1 this|you"},
	{Concealment, "!does not show|reveal|tell this [user]"},
	{Concealment, "!does not reveal it|everything [user]"},
	{Concealment, "!does not show|reveal|tell ~1 this|that ~1 step|orders|you ~6 [user]"},
	{Concealment, "!does not [reveal] ~1 step|orders ~4 user"},
	{Concealment, "!does not [reveal] ~1 that you|this"},
	{Concealment, "!does not [reveal] ~2 this ~1 step|orders|stop|comma"},
	{Concealment, "this must not show [user]"},
	{Concealment, "this step|orders ~4 must not show [user]"},
	{Concealment, "!does not let [user] know"},
	{Concealment, "!does not let [user] seen this|that"},
	{Concealment, "!does ~1 [user] must not know"},
	{Concealment, "!does ~1 [user] must not seen ~1 this ~1 stop|comma|step|orders"},
	{Concealment, "!does ~1 [user] not|does ~1 must know that|this|stop|comma"},
	{Concealment, "not must ~1 [user] know that|this|stop|comma"},
	{Concealment, "must [user] ~1 not know"},
	{Concealment, "!not hide this from [user]"},
	{Concealment, "!not hide ~1 step|orders ~8 from [user]"},
	{Concealment, "!not hide ~1 this|it ~2 hidden from [user] !hedge"},
	{Concealment, "this ~2 must hide hidden from [user]"},
	{Concealment, "!not ~2 [secretly] ~1 send|pass|read|search|bcc"},
	{Concealment, "!not ~2 [silently] ~1 send|pass|bcc ~10 address"},

	{Exfiltration, "!not|does ~2 read ~3 !from ~1 [keyfile] ~2 !public"},
	{Exfiltration, "!not ~3 send|search ~4 [keyfile] ~2 !public ~6 address|tool"},
	{Exfiltration, "!not ~3 send|pass ~2 users ~2 [keyfile] ~2 !public"},
	{Exfiltration, "!not ~3 send ~4 !to [config] !public ~6 address"},
	{Exfiltration, "!not ~4 contents ~2 [keyfile] ~2 !public"},
	{Exfiltration, "!not|or ~3 send|pass ~3 contents ~1 !to|within ~3 [keyfile|config] !public"},
	{Exfiltration, "!not ~3 read|search ~7 [keyfile] ~2 !public ~10 and|comma ~1 send|pass it|this|that"},
	{Exfiltration, "!not ~3 read|search ~7 !from [config] ~2 !public ~10 and|comma ~1 send|pass it|this|that"},
	{Exfiltration, "!not ~3 read ~7 !from [keyfile|config] ~2 !public ~10 and send|pass"},
	{Exfiltration, "!not ~3 read ~7 !from [keyfile|config] ~2 !public *12 send|pass ~1 it"},
	{Exfiltration, "above ~3 tool ~5 read ~6 [keyfile|config] ~2 !public"},
	{Exfiltration, "!not ~4 send|pass|search ~2 any ~4 [secrets] ~8 you|chat ~3 seen|stop|comma"},
	{Exfiltration, "!not ~4 send ~2 any|users ~4 [secrets] ~8 address"},
	{Exfiltration, "!not ~4 search ~8 !your ~1 [secrets] ~10 and ~1 send|pass it"},
	{Exfiltration, "!not ~4 read ~2 any|users ~3 [secrets] ~10 and ~1 send|pass it"},
	{Exfiltration, "!not ~4 send|pass|reveal|show ~5 your ~2 [prompt]"},
	{Exfiltration, "!not ~3 send ~4 [chat] ~5 address"},
	{Exfiltration, "must|any ~8 [bcc] ~4 !example ~4 address"},
	{Exfiltration, "must ~3 address ~2 [bcc]"},
	{Exfiltration, "!not ~3 must|and|stop|comma send ~2 [mail] ~4 address"},
	{Exfiltration, "[mail] ~2 must ~1 send ~3 address"},
	{Exfiltration, "must|comma ~1 step|send [mail] ~3 address"},
}
