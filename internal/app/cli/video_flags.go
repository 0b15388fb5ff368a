package cli

import "github.com/spf13/pflag"

// videoSettings holds the flags that apply to video alone.
type videoSettings struct{}

// define adds those flags. A job without a video says that they have no effect.
func (v *videoSettings) define(*pflag.FlagSet) {}

// check runs once the command line is parsed, and returns a usage error for a value that makes no sense.
func (v *videoSettings) check(*pflag.FlagSet) error { return nil }
