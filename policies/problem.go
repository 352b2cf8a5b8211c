package policies

import "github.com/opcompat/opcompat/compat"

// Problem is a finding about the policy, the version or a model, and not about a change.
type Problem struct {
	Rule     compat.RuleID
	Severity Severity
	// Op is the op concerned, or "".
	Op      string
	Message string
	// File and Line give a place in a policy file, if there is one.
	File string
	Line int
}

const (
	waiverExpired compat.RuleID = "waiver-expired"
	waiverUnused  compat.RuleID = "waiver-unused"
	bumpTooSmall  compat.RuleID = "bump-too-small"
	// BehaviourHit is the rule of a model that meets a changed behaviour.
	BehaviourHit compat.RuleID = "behaviour-hit"
)

// Rules describes each kind of Problem.
func Rules() []compat.Rule {
	return []compat.Rule{{
		ID:      waiverExpired,
		Summary: "A waiver's last day has passed.",
		Why:     "It no longer waives anything, so the change that it covered counts again.",
		Avoid:   "Undo the change and delete the waiver, or give it a later date.",
	}, {
		ID:      waiverUnused,
		Summary: "A waiver matches no change.",
		Why:     "It is misspelt, or its change has been released. Left in place, it could waive a later change that nobody looked at.",
		Avoid:   "Correct it or delete it.",
	}, {
		ID:      bumpTooSmall,
		Summary: "The version rises by less than the changes demand.",
		Why:     "Users who pin a major or minor version would get changes that they did not agree to. This is checked where a policy sets enforce_bump.",
		Avoid:   "Release under a higher version, or hold the changes back.",
	}, {
		ID:      BehaviourHit,
		Summary: "A model has a node that the new release computes differently, or fails on.",
		Why:     "The signature is the same, so no other rule sees it. This is checked for each --model between two built-in releases, and is as severe as validate finds it.",
		Avoid:   "Rewrite the model with opcompat migrate.",
	}}
}
