version: "2"

run:
  build-tags: [bench, manual, screenshot]

linters:
  default: standard
  enable: [errorlint, forbidigo, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^dbus\.SessionBus$
          msg: sharing systray's connection loses the icon at a panel restart; open a private one
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
