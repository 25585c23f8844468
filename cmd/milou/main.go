// Command milou runs errands with an indoor robot.
package main

import "github.com/milou-robot/milou/cmd/milou/cli"

func main() { cli.Main() }
