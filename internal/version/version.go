// Package version names this build of Outrigger.
package version

// Version is the release that this source belongs to.
const Version = "0.1.0"
