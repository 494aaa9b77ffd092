version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, exhaustive, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    exhaustive: {default-signifies-exhaustive: true}
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports: {local-prefixes: [github.com/mcpwall/mcpwall]}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
