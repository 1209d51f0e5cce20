package main

import (
	"net"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/tollgate/tollgate/cmd/tollgate/internal/config"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/gateway/httpapi"
)

const deployDirectory = "../../deploy/"

func readManifest(t *testing.T, name string) string {
	return string(gatewaytest.Must(os.ReadFile(deployDirectory + name))(t))
}

// loadContainerSettings loads a container's configuration, and returns its ports and the maximum duration of a call.
func loadContainerSettings(t *testing.T, name string) (public, admin string, maxCallDuration time.Duration) {
	settings := gatewaytest.Must(config.Load(deployDirectory+name, func(string) string { return "" }))(t)
	port := func(listen string) string {
		host, port, _ := net.SplitHostPort(listen)
		gatewaytest.AssertEqual(t, "the host that a container listens on", host, "0.0.0.0")
		return port
	}
	public, admin = port(settings.Listen), port(settings.AdminListen)
	assertContains(t, readManifest(t, "Dockerfile"), "\nEXPOSE "+public+" "+admin+"\n", `"--config", "/etc/tollgate/tollgate.yaml"`, "\nUSER 65532:65532\n")
	return public, admin, httpapi.GetMaxCallDuration(settings.SettleTimeout)
}

func writeInitialFiles(t *testing.T) (directory string) {
	directory = t.TempDir()
	_, _, err := config.WriteInitialFiles(directory, usdc.BaseSepolia)
	gatewaytest.RequireNoError(t, err)
	return directory
}

// assertInitSecretsLoad checks that a container's env loads the secrets of init, if they are mounted at mount.
func assertInitSecretsLoad(t *testing.T, mount string, env map[string]string) {
	dir := writeInitialFiles(t)
	secrets := gatewaytest.Must(config.LoadSecrets(func(name string) string { return strings.Replace(env[name], mount, dir+"/secrets", 1) }))(t)
	gatewaytest.AssertEqual(t, "has an admin token", secrets.AdminToken != "", true)
}

func assertGracePeriodCovers(t *testing.T, seconds string, maxCallDuration time.Duration) {
	t.Helper()
	if grace := gatewaytest.Must(time.ParseDuration(seconds))(t); grace < maxCallDuration {
		t.Errorf("a call may take %s, but the process is killed after %s", maxCallDuration, grace)
	}
}

func TestComposeManifest(t *testing.T) {
	public, admin, maxCallDuration := loadContainerSettings(t, "compose/config/tollgate.yaml")
	var compose struct {
		Services map[string]struct {
			Ports, Volumes, Secrets []string
			Environment             map[string]string
			Grace                   string `yaml:"stop_grace_period"`
			Healthcheck             struct{ Test []string }
		}
		Secrets map[string]struct{ File string }
	}
	gatewaytest.RequireNoError(t, yaml.Unmarshal([]byte(readManifest(t, "compose/compose.yaml")), &compose))
	service := compose.Services["tollgate"]
	gatewaytest.AssertEqual(t, "ports", strings.Join(service.Ports, " "), "127.0.0.1:"+public+":"+public+" 127.0.0.1:"+admin+":"+admin)
	assertContains(t, strings.Join(slices.Concat(service.Healthcheck.Test, service.Volumes), " "), ":"+admin+"/healthz", "./config:/etc/tollgate:ro")
	assertGracePeriodCovers(t, service.Grace, maxCallDuration)
	assertInitSecretsLoad(t, "/run/secrets", service.Environment)
	for name, file := range service.Environment {
		if secret := path.Base(file); strings.HasSuffix(name, "_FILE") {
			gatewaytest.AssertEqual(t, secret+" is mounted", slices.Contains(service.Secrets, secret), true)
			gatewaytest.AssertEqual(t, "its source", compose.Secrets[secret].File, "private/secrets/"+secret)
		}
	}
}

func TestKubernetesManifests(t *testing.T) {
	public, admin, maxCallDuration := loadContainerSettings(t, "kubernetes/tollgate.yaml")
	type probe struct {
		HTTPGet struct{ Path, Port string } `yaml:"httpGet"`
	}
	type podSpec struct {
		Grace      int `yaml:"terminationGracePeriodSeconds"`
		Containers []struct {
			Env   []struct{ Name, Value string }
			Ports []struct {
				Name string
				Port string `yaml:"containerPort"`
			}
			Mounts []struct {
				Name string
				Path string `yaml:"mountPath"`
			} `yaml:"volumeMounts"`
			Startup   probe `yaml:"startupProbe"`
			Liveness  probe `yaml:"livenessProbe"`
			Readiness probe `yaml:"readinessProbe"`
			Lifecycle struct {
				PreStop struct{ Exec struct{ Command []string } } `yaml:"preStop"`
			}
		}
	}
	manifest := readManifest(t, "kubernetes/deployment.yaml")
	var deployment struct {
		Spec struct{ Template struct{ Spec podSpec } }
	}
	gatewaytest.RequireNoError(t, yaml.Unmarshal([]byte(manifest), &deployment))
	pod := deployment.Spec.Template.Spec
	container, named := pod.Containers[0], map[string]string{}
	for _, port := range container.Ports {
		named[port.Name] = port.Port
	}
	for _, mount := range container.Mounts {
		named[mount.Name] = mount.Path
	}
	for _, variable := range container.Env {
		named[variable.Name] = variable.Value
	}
	gatewaytest.AssertEqual(t, "the public port", named["public"], public)
	gatewaytest.AssertEqual(t, "the configuration directory", named["config"], "/etc/tollgate")
	for _, p := range []probe{container.Startup, container.Liveness, container.Readiness} {
		gatewaytest.AssertEqual(t, "a probe", named[p.HTTPGet.Port]+p.HTTPGet.Path, admin+"/healthz")
	}
	assertContains(t, manifest, `prometheus.io/port: "`+admin+`"`, "runAsUser: 65532")
	assertContains(t, readManifest(t, "kubernetes/service.yaml"), "targetPort: public")
	preStop := gatewaytest.Must(strconv.Atoi(container.Lifecycle.PreStop.Exec.Command[1]))(t)
	assertGracePeriodCovers(t, strconv.Itoa(pod.Grace-preStop)+"s", maxCallDuration)
	assertInitSecretsLoad(t, named["secrets"], named)
}

func TestSystemdUnit(t *testing.T) {
	unit, written := readManifest(t, "systemd/tollgate.service"), readPrivateFiles(t, writeInitialFiles(t))
	for _, setting := range []string{"EnvironmentFile=", "ExecStart=.* --config "} {
		file := regexp.MustCompile(`\n` + setting + `/etc/tollgate/(\S+)`).FindStringSubmatch(unit)[1]
		gatewaytest.AssertEqual(t, "init writes "+file, written[file] != "", true)
	}
	assertGracePeriodCovers(t, regexp.MustCompile(`TimeoutStopSec=(\d+)`).FindStringSubmatch(unit)[1]+"s", httpapi.GetMaxCallDuration(config.Defaults(usdc.BaseSepolia).SettleTimeout))
}
