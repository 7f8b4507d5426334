# A NodePool is judged with its node class and the snapshot, so the hook takes folders in args, not the changed files.
- id: nodefit
  name: nodefit check
  description: Finds what Azure would refuse in NodePools and Crossplane node pools.
  entry: nodefit check
  args: [.]
  language: golang
  pass_filenames: false
  types_or: [yaml, json]
