module github.com/milou-robot/milou

go 1.26.8

require (
	github.com/agnivade/levenshtein v1.2.2
	github.com/goccy/go-yaml v1.19.2
	go.uber.org/zap v1.28.0
	golang.org/x/image v0.49.0
	golang.org/x/text v0.45.0
)

require (
	github.com/stretchr/testify v1.9.0 // indirect
	go.uber.org/multierr v1.10.0 // indirect
)
