package rollout

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Each operation of a step plugin is entered in the status before it is called, as Running with no
// executions. So an abort knows of a Run whose answer was lost, and a retry of an Abort that is still owed.

const (
	opRun       = v1alpha1.StepPluginOperationRun
	opTerminate = v1alpha1.StepPluginOperationTerminate
	opAbort     = v1alpha1.StepPluginOperationAbort

	// A Run that asks for no more than leastRequeue is called again after usualRequeue, as by Argo Rollouts.
	leastRequeue, usualRequeue = 10 * time.Second, 30 * time.Second
	// The wait after an error doubles between these.
	firstStepBackoff, lastStepBackoff = 2 * time.Second, 30 * time.Second
	// cleanupTries is how often a Terminate or an Abort is sent to a plugin that does not answer.
	cleanupTries = 6
	// maxStepState keeps a plugin from making the Rollout too large to store.
	maxStepState = 256 << 10
)

type operation = v1alpha1.StepPluginStatus

func isOpen(o operation) bool {
	return !o.Disabled && o.Phase != v1alpha1.StepPluginPhaseSuccessful && o.Phase != v1alpha1.StepPluginPhaseFailed
}

// pluginOf returns the step that an operation belongs to, or nil if the steps have changed since.
func (v *view) pluginOf(o operation) *v1alpha1.PluginStep {
	if i := int(o.Index); i >= 0 && i < len(v.steps) && v.steps[i].Plugin != nil && v.steps[i].Plugin.Name == o.Name {
		return v.steps[i].Plugin
	}
	return nil
}

func (c *course) operation(step int32, op v1alpha1.StepPluginOperation) *operation {
	all := c.status.Canary.StepPluginStatuses
	if i := slices.IndexFunc(all, func(o operation) bool { return o.Index == step && o.Operation == op }); i >= 0 {
		return &all[i]
	}
	return nil
}

func (c *course) enter(v *view, step int32, name string, op v1alpha1.StepPluginOperation) {
	c.status.Canary.StepPluginStatuses = append(c.status.Canary.StepPluginStatuses, operation{
		Index: step, Name: name, Operation: op, Phase: v1alpha1.StepPluginPhaseRunning, StartedAt: new(v.stamp()), UpdatedAt: new(v.stamp()),
	})
}

// callID has the revision number, since a release can be left and taken up again within a second.
func (c *course) callID(v *view, o operation) string {
	started := ptr.Deref(o.StartedAt, stamp(time.Time{}))
	return fmt.Sprintln(v.currentNumber(), c.status.CurrentPodHash, c.status.CurrentStepHash, o.Index, o.Operation, started.Unix(), o.Executions)
}

// takeStepAnswer records what a step plugin has said, and aborts if the current step has failed.
func (c *course) takeStepAnswer(v *view) {
	all := c.status.Canary.StepPluginStatuses
	if a := v.answers.Step; a != nil {
		if i := slices.IndexFunc(all, func(o operation) bool { return c.callID(v, o) == a.Call.id }); i >= 0 {
			c.recordAnswer(v, &all[i], *a)
		}
	}
	if c.status.Abort || len(all) == 0 {
		return
	}

	// After a retry each step runs afresh, once its Abort is over.
	c.status.Canary.StepPluginStatuses = slices.DeleteFunc(slices.Clone(all), func(o operation) bool {
		if undo := c.operation(o.Index, opAbort); undo != nil {
			return !isOpen(*undo) || v.pluginOf(o) == nil
		}
		return c.retried
	})
	step := narrow(c.step)
	if run := c.operation(step, opRun); run != nil && run.Phase == v1alpha1.StepPluginPhaseFailed && c.operation(step, opAbort) == nil {
		c.abort(v)
		c.abortCause = fmt.Sprintf("Step Plugin %d (%s) failed: %s", run.Index+1, run.Name, run.Message)
	}
}

func (c *course) recordAnswer(v *view, o *operation, a StepAnswer) {
	if a.Disabled {
		*o = operation{Index: o.Index, Name: o.Name, Operation: o.Operation, StartedAt: o.StartedAt, Status: o.Status, Disabled: true}
		return
	}
	before := *o
	o.Executions, o.UpdatedAt, o.Backoff = narrow(max(0, int(o.Executions))+1), new(v.stamp()), ""
	switch err := a.fault(); {
	case err == nil:
		if o.Phase, o.Message = a.Phase, clip(a.Message); o.Phase == "" {
			o.Phase = v1alpha1.StepPluginPhaseSuccessful
		}
		if o.Operation == opRun {
			o.Status = a.state()
		}
		if o.Phase == v1alpha1.StepPluginPhaseRunning {
			if o.Backoff = asBackoff(usualRequeue); a.RequeueAfter > leastRequeue {
				o.Backoff = asBackoff(a.RequeueAfter)
			}
		}
	case o.Operation == opRun, a.Unanswered && o.Executions < cleanupTries:
		backoff := firstStepBackoff
		if before.Phase == v1alpha1.StepPluginPhaseError {
			backoff = min(max(2*backoffOf(before), backoff), lastStepBackoff)
		}
		o.Phase, o.Message, o.Backoff = v1alpha1.StepPluginPhaseError, clip(err.Error()), asBackoff(backoff)
	default:
		o.Phase, o.Message = v1alpha1.StepPluginPhaseFailed, clip(err.Error())
	}
	if !isOpen(*o) {
		o.FinishedAt = new(v.stamp())
	}

	var news string
	switch {
	case o.Operation == opRun && (o.Phase != before.Phase || before.Executions == 0):
		news = "transitioned to " + string(o.Phase)
	case o.Operation == opAbort && !isOpen(*o):
		news = fmt.Sprintf("aborted (%s)", o.Phase)
	case o.Operation == opTerminate && !isOpen(*o):
		news = fmt.Sprintf("terminated (%s)", o.Phase)
	default:
		return
	}
	c.events = append(c.events, Event{
		Warning: o.Phase == v1alpha1.StepPluginPhaseFailed || o.Phase == v1alpha1.StepPluginPhaseError,
		Reason:  "StepPluginTransition", Message: fmt.Sprintf("Step plugin %s (step %d) %s", o.Name, o.Index+1, news),
	})
}

// fault is the call's error, or what is wrong with its answer.
func (a StepAnswer) fault() error {
	run := a.Call.Operation == opRun
	switch {
	case a.Err != nil:
		return a.Err
	case a.Phase == v1alpha1.StepPluginPhaseError:
		return errors.New(a.Message)
	case a.Phase == v1alpha1.StepPluginPhaseSuccessful, a.Phase == v1alpha1.StepPluginPhaseFailed:
	case run && a.Phase == v1alpha1.StepPluginPhaseRunning, !run && a.Phase == "":
	default:
		return fmt.Errorf("the plugin answered %s with the phase %q", a.Call.Operation, a.Phase)
	}
	if state := a.state(); run && len(state) > maxStepState {
		return fmt.Errorf("the plugin's status has %d bytes, and the limit is %d", len(state), maxStepState)
	} else if run && state != nil && (state[0] != '{' || !json.Valid(state)) {
		return errors.New("the plugin's status is not a JSON object, so it cannot be stored")
	}
	return nil
}

func (a StepAnswer) state() json.RawMessage {
	if state := bytes.TrimSpace(a.State); len(state) > 0 && string(state) != "null" {
		return state
	}
	return nil
}

func asBackoff(d time.Duration) v1alpha1.DurationString { return v1alpha1.DurationString(d.String()) }

func backoffOf(o operation) time.Duration {
	d, _ := time.ParseDuration(string(o.Backoff)) // None means at once.
	return d
}

// stepPlugin holds a step until its plugin's Run has succeeded.
func stepPlugin(v *view, c *course) wait {
	if c.step == len(v.steps) || v.steps[c.step].Plugin == nil {
		return noWait
	}
	step, name := narrow(c.step), v.steps[c.step].Plugin.Name
	for _, o := range c.status.Canary.StepPluginStatuses {
		if o.Operation == opAbort {
			return OnPlugin.wait("plugin %s to undo step %d of the aborted attempt", o.Name, o.Index+1)
		}
	}
	switch run := c.operation(step, opRun); {
	case run != nil && (run.Disabled || run.Phase == v1alpha1.StepPluginPhaseSuccessful):
		return noWait
	case run == nil || run.Executions == 0:
		// It may judge the canary, which must then have what the steps before have given it.
		t := aim(v, *c)
		if c.stalled = t.withdrawn; t.unserved(v) {
			return OnPods.wait("the canary's pods to return, or a promote")
		}
		if lack := t.trafficLacks(v); lack != noWait {
			return lack
		}
		if run == nil {
			c.enter(v, step, name, opRun)
		}
	}
	c.atPlugin = true
	return OnPlugin.wait("plugin %s to finish", name)
}

// callStepPlugins enters the Terminates and Aborts that the course calls for, and picks the next call.
// Nothing but a later plugin step waits for those (G5).
func (c *course) callStepPlugins(v *view) {
	for _, run := range slices.Backward(slices.Clone(c.status.Canary.StepPluginStatuses)) {
		// After an error there is something to stop only if an earlier call has left state.
		running := run.Phase == v1alpha1.StepPluginPhaseRunning || (run.Phase == v1alpha1.StepPluginPhaseError && len(run.Status) > 0)
		switch {
		case run.Operation != opRun, v.pluginOf(run) == nil, c.operation(run.Index, opAbort) != nil:
		case c.status.Abort && (running || run.Phase == v1alpha1.StepPluginPhaseSuccessful):
			c.enter(v, run.Index, run.Name, opAbort)
		case running && int(run.Index) < c.step && !v.answers.StepBusy && c.operation(run.Index, opTerminate) == nil:
			c.enter(v, run.Index, run.Name, opTerminate)
		}
	}

	all, stored := c.status.Canary.StepPluginStatuses, &v.ro.Status
	// The stored entries of a fresh release are its predecessor's, even if they read the same.
	if len(all) == 0 || c.fresh || v.answers.StepBusy || !sameOperations(all, stored.Canary.StepPluginStatuses) {
		return
	}
	if i := slices.IndexFunc(all, func(o operation) bool { return o.Operation != opRun && isOpen(o) && v.pluginOf(o) != nil }); i >= 0 {
		c.callWhenDue(v, all[i])
	}
	if run := c.operation(narrow(c.step), opRun); c.stepCall == nil && c.atPlugin && !c.status.Abort && v.pluginOf(*run) != nil {
		c.callWhenDue(v, *run)
	}
}

func (c *course) callWhenDue(v *view, o operation) {
	if o.UpdatedAt != nil {
		if due := o.UpdatedAt.Add(backoffOf(o)); o.Backoff != "" && v.now.Before(due) {
			c.wakeAt = earliest(c.wakeAt, due)
			return
		}
	}
	c.stepCall = &StepCall{Name: o.Name, Operation: o.Operation, Config: v.pluginOf(o).Config, id: c.callID(v, o)}
	if run := c.operation(o.Index, opRun); run != nil {
		c.stepCall.State = run.Status
	}
}

// stepPluginHold says that the step's plugin fails.
func (c *course) stepPluginHold() *condition {
	if !c.atPlugin || c.status.Abort {
		return nil
	}
	run := c.operation(narrow(c.step), opRun)
	if run.Phase != v1alpha1.StepPluginPhaseError {
		return nil
	}
	return heldBy(reasonPluginFailed, fmt.Sprintf("Step %d waits for plugin %s. The last call failed, and is repeated: %s", run.Index+1, run.Name, run.Message))
}
