include: ../../../../sdk/dart/analysis_options.yaml
