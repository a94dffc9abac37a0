version: "2"

run:
  relative-path-mode: cfg

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    forbidigo:
      forbid:
        - pattern: ^synctest\.Test$
          msg: use testenv.Bubble, which does not crash the race detector
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # The layers of docs/architecture.md, from the bottom up. Each may import
      # from this module only what it allows. Tests may reach across layers.
      rules:
        leaves:
          list-mode: lax
          files: ["**/internal/pack/**", "**/internal/spell/**", "**/internal/trace/**", "**/internal/config/**", "**/internal/testenv/**", "!$test"]
          allow:
            - github.com/tutti/tutti/internal/pack
            - github.com/tutti/tutti/internal/spell
            - github.com/tutti/tutti/internal/testenv
          deny:
            - pkg: github.com/tutti/tutti
              desc: a leaf imports only other leaves
        tree:
          list-mode: lax
          files: ["**/internal/xml/tree/**", "!$test"]
          allow:
            - github.com/tutti/tutti/internal/pack
          deny:
            - pkg: github.com/tutti/tutti
              desc: tree is below every other XML package
        xml:
          list-mode: lax
          files: ["**/internal/xml/**", "!$test"]
          allow:
            - github.com/tutti/tutti/internal/config
            - github.com/tutti/tutti/internal/pack
            - github.com/tutti/tutti/internal/xml/
          deny:
            - pkg: github.com/tutti/tutti
              desc: the XML packages know nothing of processes
        values:
          list-mode: lax
          files: ["**/internal/value/**", "**/internal/diag/**", "**/binding/*.go", "**/event/*.go", "**/value/*.go", "!$test"]
          allow:
            - github.com/tutti/tutti/binding$
            - github.com/tutti/tutti/event$
            - github.com/tutti/tutti/value$
            - github.com/tutti/tutti/internal/config
            - github.com/tutti/tutti/internal/diag
            - github.com/tutti/tutti/internal/pack
            - github.com/tutti/tutti/internal/spell
            - github.com/tutti/tutti/internal/value
            - github.com/tutti/tutti/internal/xml/
          deny:
            - pkg: github.com/tutti/tutti
              desc: values, diagnostics and events stand on the XML packages alone
        vm:
          list-mode: lax
          files: ["**/internal/vm/**", "!$test"]
          allow:
            - github.com/tutti/tutti/binding$
            - github.com/tutti/tutti/event$
            - github.com/tutti/tutti/internal/config
            - github.com/tutti/tutti/internal/diag
            - github.com/tutti/tutti/internal/pack
            - github.com/tutti/tutti/internal/value
            - github.com/tutti/tutti/internal/trace
            - github.com/tutti/tutti/internal/vm
            - github.com/tutti/tutti/internal/xml/
            - github.com/tutti/tutti/value$
          deny:
            - pkg: github.com/tutti/tutti
              desc: the machine knows no language, store or wire
        languages:
          list-mode: lax
          files: ["**/internal/bpel/**", "**/internal/flow/**", "!$test"]
          allow:
            - github.com/tutti/tutti/binding$
            - github.com/tutti/tutti/event$
            - github.com/tutti/tutti/internal/bpel/
            - github.com/tutti/tutti/internal/config
            - github.com/tutti/tutti/internal/diag
            - github.com/tutti/tutti/internal/flow
            - github.com/tutti/tutti/internal/pack
            - github.com/tutti/tutti/internal/value
            - github.com/tutti/tutti/internal/trace
            - github.com/tutti/tutti/internal/vm
            - github.com/tutti/tutti/internal/xml/
            - github.com/tutti/tutti/value$
          deny:
            - pkg: github.com/tutti/tutti
              desc: a language stands on the machine
        deploy:
          list-mode: lax
          files: ["**/internal/deploy/**", "**/internal/workbench/**", "!$test"]
          allow:
            - github.com/tutti/tutti/internal/workbench
            - github.com/tutti/tutti/binding$
            - github.com/tutti/tutti/event$
            - github.com/tutti/tutti/internal/bpel/
            - github.com/tutti/tutti/internal/config
            - github.com/tutti/tutti/internal/deploy
            - github.com/tutti/tutti/internal/diag
            - github.com/tutti/tutti/internal/flow
            - github.com/tutti/tutti/internal/pack
            - github.com/tutti/tutti/internal/value
            - github.com/tutti/tutti/internal/trace
            - github.com/tutti/tutti/internal/vm
            - github.com/tutti/tutti/internal/xml/
            - github.com/tutti/tutti/value$
          deny:
            - pkg: github.com/tutti/tutti
              desc: deployment is below the store
        store:
          list-mode: lax
          files: ["**/internal/store/**", "!$test"]
          allow:
            - github.com/tutti/tutti/binding$
            - github.com/tutti/tutti/event$
            - github.com/tutti/tutti/internal/bpel/
            - github.com/tutti/tutti/internal/config
            - github.com/tutti/tutti/internal/deploy
            - github.com/tutti/tutti/internal/diag
            - github.com/tutti/tutti/internal/flow
            - github.com/tutti/tutti/internal/pack
            - github.com/tutti/tutti/internal/store
            - github.com/tutti/tutti/internal/value
            - github.com/tutti/tutti/internal/trace
            - github.com/tutti/tutti/internal/vm
            - github.com/tutti/tutti/internal/xml/
            - github.com/tutti/tutti/value$
          deny:
            - pkg: github.com/tutti/tutti
              desc: the store is below the engine
        engine:
          list-mode: lax
          files: ["**/internal/engine/**", "!$test"]
          allow:
            - github.com/tutti/tutti/binding$
            - github.com/tutti/tutti/event$
            - github.com/tutti/tutti/internal/bpel/
            - github.com/tutti/tutti/internal/config
            - github.com/tutti/tutti/internal/deploy
            - github.com/tutti/tutti/internal/diag
            - github.com/tutti/tutti/internal/engine
            - github.com/tutti/tutti/internal/flow
            - github.com/tutti/tutti/internal/pack
            - github.com/tutti/tutti/internal/store
            - github.com/tutti/tutti/internal/value
            - github.com/tutti/tutti/internal/trace
            - github.com/tutti/tutti/internal/vm
            - github.com/tutti/tutti/internal/xml/
            - github.com/tutti/tutti/value$
          deny:
            - pkg: github.com/tutti/tutti
              desc: the engine is below the wire
        wire:
          list-mode: lax
          files: ["**/internal/wire/**", "!$test"]
          allow:
            - github.com/tutti/tutti/binding$
            - github.com/tutti/tutti/event$
            - github.com/tutti/tutti/internal/bpel/
            - github.com/tutti/tutti/internal/config
            - github.com/tutti/tutti/internal/deploy
            - github.com/tutti/tutti/internal/diag
            - github.com/tutti/tutti/internal/engine
            - github.com/tutti/tutti/internal/flow
            - github.com/tutti/tutti/internal/pack
            - github.com/tutti/tutti/internal/spell
            - github.com/tutti/tutti/internal/store
            - github.com/tutti/tutti/internal/value
            - github.com/tutti/tutti/internal/trace
            - github.com/tutti/tutti/internal/vm
            - github.com/tutti/tutti/internal/wire/
            - github.com/tutti/tutti/internal/xml/
            - github.com/tutti/tutti/value$
          deny:
            - pkg: github.com/tutti/tutti
              desc: the wire is below the public API
        syntax:
          list-mode: lax
          files: ["**/internal/bpel/syntax/**", "!$test"]
          deny:
            - pkg: github.com/tutti/tutti/internal/bpel/resolve
              desc: syntax comes first
            - pkg: github.com/tutti/tutti/internal/bpel/check
              desc: syntax comes first
            - pkg: github.com/tutti/tutti/internal/bpel/compile
              desc: syntax comes first
        resolve:
          list-mode: lax
          files: ["**/internal/bpel/resolve/**", "!$test"]
          deny:
            - pkg: github.com/tutti/tutti/internal/bpel/check
              desc: resolve comes between syntax and check
            - pkg: github.com/tutti/tutti/internal/bpel/compile
              desc: resolve comes between syntax and check
        check:
          list-mode: lax
          files: ["**/internal/bpel/check/**", "!$test"]
          deny:
            - pkg: github.com/tutti/tutti/internal/bpel/compile
              desc: check comes before compile
        root:
          list-mode: lax
          files: ["${config-path}/*.go", "!$test"]
          deny:
            - pkg: github.com/tutti/tutti/admin
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/cli
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/hosts
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/listener
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/postgres
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/tuttitest
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/internal/api
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/internal/console
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/internal/gen
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/internal/load
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/internal/ode
              desc: an embedder links only what it imports
            - pkg: github.com/tutti/tutti/internal/store/postgres
              desc: an embedder links only what it imports
            - pkg: github.com/jackc/pgx
              desc: an embedder links only what it imports
            - pkg: github.com/nats-io
              desc: an embedder links only what it imports
            - pkg: go.opentelemetry.io
              desc: an embedder links only what it imports
        plugins:
          list-mode: lax
          files: ["**/admin/**", "**/hosts/**", "**/listener/**", "**/postgres/**", "**/tuttitest/**", "**/internal/api/**", "**/internal/console/**", "**/internal/gen/**", "**/internal/load/**", "**/internal/ode/**", "!$test"]
          deny:
            - pkg: github.com/tutti/tutti/cli
              desc: the command line is the top layer
  exclusions:
    generated: disable # What tutti gen writes is held to the same rules.
    presets:
      - common-false-positives
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/tutti/tutti

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
