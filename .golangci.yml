version: "2"
run:
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, lll, misspell, nilerr, unconvert, unparam, usestdlibvars]
  settings:
    lll:
      line-length: 140
      tab-width: 1
    misspell:
      ignore-rules: [catalogue, cancelled, overriden] # the last is Azure's
    errcheck:
      exclude-functions: [(io.Closer).Close, (*os.File).Close]
    depguard:
      rules:
        product:
          files: ["**/api/**", "**/cmd/**", "**/internal/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/nodefit/nodefit/test, desc: it is for tests only}]
        # The layers. A package may import only those that follow it here, and only cli imports sandbox.
        sandbox:
          files: ["**/internal/sandbox/**", "!$test"]
          list-mode: lax
          deny: &internal [{pkg: github.com/nodefit/nodefit/internal, desc: it is not a layer below this one}]
          allow: [&input github.com/nodefit/nodefit/internal/input, &azjson github.com/nodefit/nodefit/internal/azjson,
            &estate github.com/nodefit/nodefit/internal/estate, &aks github.com/nodefit/nodefit/internal/aks,
            &vmsize github.com/nodefit/nodefit/internal/vmsize, &quota github.com/nodefit/nodefit/internal/quota,
            &policy github.com/nodefit/nodefit/internal/policy, &doc github.com/nodefit/nodefit/internal/doc,
            &finding github.com/nodefit/nodefit/internal/finding]
        report:
          files: ["**/internal/report/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [&controller github.com/nodefit/nodefit/internal/controller,
            &rulebook github.com/nodefit/nodefit/internal/rulebook, &where github.com/nodefit/nodefit/internal/where,
            &fix github.com/nodefit/nodefit/internal/fix, &migrate github.com/nodefit/nodefit/internal/migrate,
            &pools github.com/nodefit/nodefit/internal/pools, &plan github.com/nodefit/nodefit/internal/plan,
            &explain github.com/nodefit/nodefit/internal/explain, &check github.com/nodefit/nodefit/internal/check,
            &arm github.com/nodefit/nodefit/internal/arm, &kube github.com/nodefit/nodefit/internal/kube,
            &repository github.com/nodefit/nodefit/internal/repository, *input,
            &survey github.com/nodefit/nodefit/internal/survey, &buyer github.com/nodefit/nodefit/internal/buyer,
            &packer github.com/nodefit/nodefit/internal/packer,
            &instancetype github.com/nodefit/nodefit/internal/instancetype,
            &allocator github.com/nodefit/nodefit/internal/allocator, &fit github.com/nodefit/nodefit/internal/fit,
            &unit github.com/nodefit/nodefit/internal/unit, &terraform github.com/nodefit/nodefit/internal/terraform,
            &bicep github.com/nodefit/nodefit/internal/bicep, &aso github.com/nodefit/nodefit/internal/aso,
            &crossplane github.com/nodefit/nodefit/internal/crossplane, *azjson, *estate,
            &manifest github.com/nodefit/nodefit/internal/manifest, *aks, *finding, *vmsize, *quota, *policy, *doc,
            &linear github.com/nodefit/nodefit/internal/linear]
        controller:
          files: ["**/internal/controller/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*rulebook, *where, *fix, *migrate, *pools, *plan, *explain, *check, *arm, *kube, *repository, *input,
            *survey, *buyer, *packer, *instancetype, *allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane,
            *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear, *controller]
        rulebook:
          files: ["**/internal/rulebook/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*where, *fix, *migrate, *pools, *plan, *explain, *check, *arm, *kube, *repository, *input, *survey,
            *buyer, *packer, *instancetype, *allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane, *azjson,
            *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        where:
          files: ["**/internal/where/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*fix, *migrate, *pools, *plan, *explain, *check, *arm, *kube, *repository, *input, *survey, *buyer,
            *packer, *instancetype, *allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane, *azjson, *estate,
            *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        fix:
          files: ["**/internal/fix/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*migrate, *pools, *plan, *explain, *check, *arm, *kube, *repository, *input, *survey, *buyer, *packer,
            *instancetype, *allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest,
            *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        migrate:
          files: ["**/internal/migrate/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*pools, *plan, *explain, *check, *arm, *kube, *repository, *input, *survey, *buyer, *packer,
            *instancetype, *allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest,
            *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        pools:
          files: ["**/internal/pools/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*plan, *explain, *check, *arm, *kube, *repository, *input, *survey, *buyer, *packer, *instancetype,
            *allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding,
            *vmsize, *quota, *policy, *doc, *linear]
        plan:
          files: ["**/internal/plan/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*explain, *check, *arm, *kube, *repository, *input, *survey, *buyer, *packer, *instancetype,
            *allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding,
            *vmsize, *quota, *policy, *doc, *linear]
        explain:
          files: ["**/internal/explain/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*check, *arm, *kube, *repository, *input, *survey, *buyer, *packer, *instancetype, *allocator, *fit,
            *unit, *terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota,
            *policy, *doc, *linear]
        check:
          files: ["**/internal/check/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*arm, *kube, *repository, *input, *survey, *buyer, *packer, *instancetype, *allocator, *fit, *unit,
            *terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota,
            *policy, *doc, *linear, *check]
        arm:
          files: ["**/internal/arm/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*kube, *repository, *input, *survey, *buyer, *packer, *instancetype, *allocator, *fit, *unit,
            *terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota,
            *policy, *doc, *linear]
        kube:
          files: ["**/internal/kube/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*repository, *input, *survey, *buyer, *packer, *instancetype, *allocator, *fit, *unit, *terraform,
            *bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc,
            *linear]
        repository:
          files: ["**/internal/repository/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*input, *survey, *buyer, *packer, *instancetype, *allocator, *fit, *unit, *terraform, *bicep, *aso,
            *crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        input:
          files: ["**/internal/input/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*survey, *buyer, *packer, *instancetype, *allocator, *fit, *unit, *terraform, *bicep, *aso,
            *crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        survey:
          files: ["**/internal/survey/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*buyer, *packer, *instancetype, *allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane,
            *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        buyer:
          files: ["**/internal/buyer/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*packer, *instancetype, *allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane, *azjson,
            *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        packer:
          files: ["**/internal/packer/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*instancetype, *allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane, *azjson, *estate,
            *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        instancetype:
          files: ["**/internal/instancetype/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*allocator, *fit, *unit, *terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks,
            *finding, *vmsize, *quota, *policy, *doc, *linear]
        allocator:
          files: ["**/internal/allocator/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*fit, *unit, *terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding,
            *vmsize, *quota, *policy, *doc, *linear]
        fit:
          files: ["**/internal/fit/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*unit, *terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize,
            *quota, *policy, *doc, *linear]
        unit:
          files: ["**/internal/unit/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*terraform, *bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota,
            *policy, *doc, *linear]
        terraform:
          files: ["**/internal/terraform/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*bicep, *aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy,
            *doc, *linear]
        bicep:
          files: ["**/internal/bicep/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*aso, *crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc,
            *linear]
        aso:
          files: ["**/internal/aso/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*crossplane, *azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        crossplane:
          files: ["**/internal/crossplane/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*azjson, *estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        azjson:
          files: ["**/internal/azjson/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*estate, *manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        estate:
          files: ["**/internal/estate/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*manifest, *aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        manifest:
          files: ["**/internal/manifest/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*aks, *finding, *vmsize, *quota, *policy, *doc, *linear]
        aks:
          files: ["**/internal/aks/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*finding, *vmsize, *quota, *policy, *doc, *linear]
        finding:
          files: ["**/internal/finding/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*vmsize, *quota, *policy, *doc, *linear]
        vmsize:
          files: ["**/internal/vmsize/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*quota, *policy, *doc, *linear]
        quota:
          files: ["**/internal/quota/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*policy, *doc, *linear]
        policy:
          files: ["**/internal/policy/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*doc, *linear]
        doc:
          files: ["**/internal/doc/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow: [*linear]
        linear:
          files: ["**/internal/linear/**", "!$test"]
          list-mode: lax
          deny: *internal
        api:
          files: ["**/api/**", "!$test"]
          list-mode: lax
          deny: *internal
  exclusions:
    rules:
      - {linters: [lll], source: '^\s*// \+kubebuilder'} # a marker cannot be broken
formatters:
  enable: [gofumpt, golines]
  settings:
    golines:
      max-len: 120
      tab-len: 1
      reformat-tags: false
