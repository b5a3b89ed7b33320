# No database, cache or callback. The master key comes from LITELLM_MASTER_KEY.
model_list:
  - model_name: gpt-4o-mini
    litellm_params:
      model: openai/gpt-4o-mini
      api_base: os.environ/UPSTREAM_URL
      api_key: os.environ/UPSTREAM_KEY
