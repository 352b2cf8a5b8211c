version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    # A folder is a layer. Each rule denies the whole module, and then allows the
    # layer itself and those that it builds on. Tests may import anything.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["**/internal/base/**", "!$test"]
          allow: [&base github.com/opcompat/opcompat/internal/base, google.golang.org/protobuf/encoding/protowire]
          deny:
            - &module {pkg: github.com/opcompat/opcompat, desc: a layer imports only those that docs/architecture.md draws below it}
            - {pkg: google.golang.org/protobuf, desc: messages start in the wire layer}
        wire:
          list-mode: lax
          files: ["**/internal/wire/**", "!$test"]
          allow: [*base, &wire github.com/opcompat/opcompat/internal/wire]
          deny: [*module]
        registry:
          list-mode: lax
          files: ["${config-path}/registry/*", "!$test"]
          allow: [*base, *wire]
          deny: [*module]
        ops:
          list-mode: lax
          files: ["**/internal/ops/**", "!$test"]
          allow: [*base, *wire, &registry github.com/opcompat/opcompat/registry, &ops github.com/opcompat/opcompat/internal/ops]
          deny: [*module]
        releases:
          list-mode: lax
          files: ["${config-path}/{compat,history,store,policies}/*", "!$test"]
          allow: [*base, *wire, *registry, *ops, &compat github.com/opcompat/opcompat/compat]
          deny: [*module]
        graphdef:
          list-mode: lax
          files: ["**/internal/graphdef/**", "${config-path}/graph/*", "!$test"]
          allow: [*base, *wire, *registry, *ops, &history github.com/opcompat/opcompat/history, &graphdef github.com/opcompat/opcompat/internal/graphdef]
          deny: [*module]
        rewrite:
          list-mode: lax
          files: ["**/internal/rewrite/**", "${config-path}/migrate/*", "!$test"]
          allow: [*base, *wire, *registry, *ops, *history, *graphdef, &graph github.com/opcompat/opcompat/graph, &rewrite github.com/opcompat/opcompat/internal/rewrite]
          deny: [*module]
        lite:
          list-mode: lax
          files: ["**/internal/lite/**", "!$test"]
          allow: [*base, &lite github.com/opcompat/opcompat/internal/lite]
          deny: [*module]
        verify:
          list-mode: lax
          files: ["**/internal/verify/**", "!$test"]
          allow: [*base, *wire, *registry, *ops, *history, *graphdef, *graph, *rewrite, *lite, github.com/opcompat/opcompat/migrate, github.com/opcompat/opcompat/internal/verify]
          deny: [*module]
        job:
          list-mode: lax
          files: ["**/internal/job/**", "!$test"]
          deny:
            - &front {pkg: github.com/opcompat/opcompat$, desc: the root is the library's front door}
            - &cli {pkg: github.com/opcompat/opcompat/internal/cli, desc: only the command knows of flags}
            - &report {pkg: github.com/opcompat/opcompat/internal/report, desc: the library does not print}
        front:
          list-mode: lax
          files: ["${config-path}/*.go", "!$test"]
          deny: [*cli]
        report:
          list-mode: lax
          files: ["**/internal/report/**", "!$test"]
          deny: [*cli]
        testkit:
          list-mode: lax
          files: [$all, "!$test", "!**/internal/testkit/**", "!${config-path}/scripts/**"]
          deny: [{pkg: github.com/opcompat/opcompat/internal/testkit, desc: only tests and scripts import it}]
    gocritic:
      disabled-checks: [appendAssign]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
