from agentbrain.cli import main

main()
