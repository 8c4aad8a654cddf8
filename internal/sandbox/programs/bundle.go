package programs

import (
	"errors"
	"fmt"
	"strings"
)

const (
	kubernetesSeries  = "1.34"
	kubernetesVersion = "v" + kubernetesSeries + ".3"
	etcdVersion       = "v3.6.8"
	traefikSeries     = "3.7"
	traefikVersion    = "v" + traefikSeries + ".1"
	helmSeries        = "4.2"
	helmVersion       = "v" + helmSeries + ".0"
	prometheusSeries  = "2.34"
	prometheusVersion = prometheusSeries + ".0"
)

// bundle is a set of programs that are installed together.
type bundle struct {
	title string
	// folder is its name in the user's cache.
	folder        string
	names         []string
	condaPackages []string
	megabytes     int
	unavailable   error
}

var controlPlane = bundle{
	title:         "Kubernetes " + kubernetesSeries + " and etcd",
	folder:        "kubernetes-" + kubernetesSeries,
	names:         []string{Etcd, APIServer, ControllerManager, Scheduler, Kubectl},
	condaPackages: []string{"kubernetes-server=" + kubernetesSeries, "kubernetes-client=" + kubernetesSeries, "etcd"},
	megabytes:     160,
	unavailable:   ErrUnavailable,
}

// traefik is apart because only tests with real traffic need it.
var traefik = bundle{
	title:         "Traefik " + traefikSeries,
	folder:        "traefik-" + traefikSeries,
	names:         []string{Traefik},
	condaPackages: []string{"traefik=" + traefikSeries},
	megabytes:     90,
	unavailable:   errors.New("no Traefik is available on this machine"),
}

// helm is apart because only the chart's tests need it.
var helm = bundle{
	title:         "Helm " + helmSeries,
	folder:        "helm-" + helmSeries,
	names:         []string{Helm},
	condaPackages: []string{"kubernetes-helm=" + helmSeries},
	megabytes:     15,
	unavailable:   errors.New("no Helm is available on this machine"),
}

// prometheus is apart because only the tests of analysis need it.
var prometheus = bundle{
	title:         "Prometheus " + prometheusSeries,
	folder:        "prometheus-" + prometheusSeries,
	names:         []string{Prometheus},
	condaPackages: []string{"prometheus=" + prometheusSeries},
	megabytes:     35,
	unavailable:   errors.New("no Prometheus is available on this machine"),
}

func (b bundle) advice() string {
	return fmt.Sprintf(`Install %s
on PATH or in a folder named by %s. With micromamba, mamba or conda:

  micromamba create -p ./cluster -c conda-forge %s
  export %s=$PWD/cluster/bin`,
		strings.Join(b.names, ", "), BinEnv, strings.Join(b.condaPackages, " "), BinEnv)
}
