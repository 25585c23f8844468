version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - lll
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - (*os.File).Close # deferred only on files that are read
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    lll:
      line-length: 110
      tab-width: 2
    misspell:
      locale: UK
      mode: restricted # comments only; the standard library spells "color"
      ignore-rules: [visualization] # a ROS 2 package
  exclusions:
    rules:
      - path: /rcl/
        text: dupSubExpr # in the code that cgo generates

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/milou-robot/milou

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
