package reports

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/user"
	"regexp"
	"strings"
	"time"

	"github.com/indoubt/indoubt/reports/history"
)

// Origin finds the commit, operator, CI link and change reference of a run that starts now, in the
// working folder. INDOUBT_* variables come first, then those of CI, then git and the account's name.
func Origin(ctx context.Context) history.Origin {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	o := withCheckout(ctx, originFrom(os.Getenv))
	if account, err := user.Current(); err == nil {
		o.Operator = cmp.Or(o.Operator, account.Username)
	}
	return o
}

// withCheckout adds the working folder's commit, unless CI names another. Without git's word on
// whether files were changed it adds none, since a bare commit reads as an unchanged one.
func withCheckout(ctx context.Context, o history.Origin) history.Origin {
	head, err := git(ctx, "rev-parse", "--verify", "HEAD")
	if err != nil || cmp.Or(o.Commit, head) != head {
		return o
	}
	if changes, err := git(ctx, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"); err == nil {
		o.Commit, o.Modified = head, changes != ""
	}
	return o
}

func git(ctx context.Context, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", args...).Output()
	return strings.TrimSpace(string(out)), err
}

var (
	pullRequestRef = regexp.MustCompile(`^refs/pull/(\d+)/`)
	// userInfo is all that comes before a URL's host, since a token often stands as the user. A
	// password may hold a slash, unless what precedes that is a port.
	userInfo        = regexp.MustCompile(`://(?:[^/\s:]*:\d*[^\d/\s]\S*|[^/\s]*)@`)
	secretParameter = regexp.MustCompile(`(?i)([?&][\w-]*(?:password|secret|token)=)[^&\s]*`)
)

func mask(text string) string {
	return secretParameter.ReplaceAllString(userInfo.ReplaceAllString(text, "://***@"), "$1***")
}

func originFrom(getenv func(string) string) history.Origin {
	var githubRun, githubPull, gitlabMerge string
	repository := getenv("GITHUB_SERVER_URL") + "/" + getenv("GITHUB_REPOSITORY")
	if id := getenv("GITHUB_RUN_ID"); id != "" {
		githubRun = repository + "/actions/runs/" + id
	}
	if match := pullRequestRef.FindStringSubmatch(getenv("GITHUB_REF")); match != nil {
		githubPull = repository + "/pull/" + match[1]
	}
	if id := getenv("CI_MERGE_REQUEST_IID"); id != "" {
		gitlabMerge = getenv("CI_MERGE_REQUEST_PROJECT_URL") + "/-/merge_requests/" + id
	}
	first := func(values ...string) string { return mask(cmp.Or(values...)) }
	return history.Origin{
		Commit: first(getenv("INDOUBT_COMMIT"), getenv("GITHUB_SHA"), getenv("CI_COMMIT_SHA"), getenv("GIT_COMMIT")),
		Operator: first(getenv("INDOUBT_OPERATOR"), getenv("GITHUB_TRIGGERING_ACTOR"), getenv("GITHUB_ACTOR"),
			getenv("GITLAB_USER_LOGIN"), getenv("BUILD_USER_ID")),
		CIURL:  first(getenv("INDOUBT_CI_URL"), githubRun, getenv("CI_PIPELINE_URL"), getenv("BUILD_URL")),
		Change: first(getenv("INDOUBT_CHANGE"), githubPull, gitlabMerge, getenv("CHANGE_URL")),
	}
}
