package cli

import (
	"image"
	"slices"

	"github.com/spf13/pflag"
)

// idleFlags are those that only some jobs need, each with the reason why it may have no effect. A task calls use for
// the ones that it obeys.
var idleFlags = map[string]string{
	"source":   "the input is known to be compressed, which matters more",
	"quality":  "it is for pictures in a lossy format",
	"strength": "this model has none",
	"alpha":    "it is for pictures with a fourth channel",
	"metadata": "Y4M holds none",
	"force":    "the output is no file",
	"shard":    "it divides a folder",

	"shader-form": "it is for --export-shader",
}

// use records that flags have had an effect.
func (j *job) use(names ...string) {
	for _, name := range names {
		j.effective.Store(name, true)
	}
}

// network stands among the flags that have had an effect, once the network has.
const network = "the network"

// useNetwork records that the network has had an effect, if it takes it to get from one size to another.
func (j *job) useNetwork(from, to image.Point) {
	if hasStrength := j.strengthText != ""; hasStrength || to.X > from.X || to.Y > from.Y {
		j.use(network)
	}
}

func (j *job) useVideoFlags() {
	new(videoSettings).flags().VisitAll(func(flag *pflag.Flag) { j.use(flag.Name) })
}

// noteIdleFlags names the flags that were given to a finished job, and that none of its tasks had a use for.
func (j *job) noteIdleFlags() {
	if j.summary.Written+j.summary.Skipped == 0 {
		return
	}
	forVideo := new(videoSettings).flags()
	_, networkRan := j.effective.Load(network)
	j.flags.Visit(func(flag *pflag.Flag) {
		reason := idleFlags[flag.Name]
		if forVideo.Lookup(flag.Name) != nil {
			reason = "it is for video"
		}
		_, used := j.effective.Load(flag.Name)
		if !networkRan && (flag.Name == "model" || flag.Name == "source") {
			reason, used = "nothing is enlarged, and this model removes no faults", false
		}
		if reason != "" && !used {
			j.noteIdle(flag.Name, reason)
		}
	})
}

func (c *command) noteIdle(flag, reason string) {
	c.console.notef("--%s has no effect here: %s", flag, reason)
}

// noteFlagsBesides is for a command that upscales nothing, and needs only the given flags.
func (c *command) noteFlagsBesides(action string, needed ...string) {
	c.flags.Visit(func(flag *pflag.Flag) {
		if !slices.Contains(append(needed, action, "json", "quiet"), flag.Name) {
			c.console.notef("--%s has no effect with --%s", flag.Name, action)
		}
	})
}
