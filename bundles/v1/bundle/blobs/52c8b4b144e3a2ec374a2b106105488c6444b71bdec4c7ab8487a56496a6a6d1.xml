<hierarchy rotation="0"/>
