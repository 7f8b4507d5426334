// Package examples embeds the example that the sandbox starts from when it is given nothing else.
package examples

import "embed"

// Azure holds the Azure side of the invisible-policy example.
//
//go:embed invisible-policy/*.json
var Azure embed.FS
