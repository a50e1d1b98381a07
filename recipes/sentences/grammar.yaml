# The frames of the generated training texts. A, B and C are three people.
#
#   A/n A/a A/d A/v   the name or noun phrase: nominative, accusative, dative, vocative
#   +A/n              the same, with an indefinite article
#   a/n a/a a/d       the personal pronoun;  a/p:en the possessive, with its ending
#   a/r:n             the relative pronoun, in that case
#   mich=A            any word as a mention; digits stand for further people
#   „AB ... “         speech of A to B
#   {x|y}             one of these;  <meets BA> one of those phrases, with B for its A
#   ¶                 a new paragraph
#
# `genders` lists those that A and B may have, and `people` says how they are called.
texts:
  # Two speakers
  - weight: 22
    frames:
      - "<turn AB> ¶ <turn BA>"
      - "<turn AB> ¶ <turn BA> ¶ <bare-turn AB>"
      - "<turn AB> ¶ <turn BA> ¶ <turn AB>"
      - "<alone A> ¶ <alone B>"
      - "<alone A> <alone B>"
      - "<alone A> ¶ <alone B> ¶ <alone C>"
      - "<alone A> ¶ <alone B> ¶ <alone A>"
      - "<meets AB> ¶ <turn AB> ¶ <bare-turn BA>"
      - "<meets AB> ¶ <turn BA> ¶ <bare-turn AB> ¶ <bare-turn BA>"
      - "<scene A> <joins AB> ¶ <turn AB> ¶ <bare-turn BA>"
      - "<scene A> <joins AB> ¶ <turn BA> ¶ <bare-turn AB>"
      - "„AB <to-you AB>“, <says> A/n zu B/d. ¶ <bare-turn BA>"
      - "„AB B/v, <to-you AB>“, <says> A/n. ¶ <bare-turn BA>"
      - "„AB <to-you AB>, B/v“, <says> A/n. ¶ „BA <to-you BA>, A/v.“"
      - "A/n <says> zu B/d: „AB <to-you AB>.“ B/n {antwortete|erwiderte|entgegnete}: „BA <speech BA>.“"
      - "A/n {fragte|bat|mahnte|tröstete|warnte} B/a: „AB <asks AB>?“ ¶ <bare-turn BA>"
      - "<scene A> „A <of-me A>“, <says> a/n. ¶ <alone B>"
      - "<scene A> a/n <says>: „A <of-me A>.“"
  # A third person in speech
  - weight: 9
    frames:
      - "„AB <about ABC>“, <says> A/n zu B/d."
      - "A/n <says> zu B/d: „AB <about ABC>.“"
      - "<meets AB> ¶ „AB <about ABC>“, <says> A/n. ¶ <bare-turn BA>"
      - "„AB <about ABC>“, <says> A/n. ¶ <turn BA>"
  # The speech verb has an object
  - weight: 7
    frames:
      - "<talks A> „BA <speech BA>“, <cuts-in AB>."
      - "<talks A> ¶ „BA <speech BA>“, <cuts-in AB>."
      - "<turn AB> ¶ „BA <speech BA>“, <cuts-in AB>."
      - "„AB <speech AB>“, {tröstete|belehrte|warnte|unterbrach|beruhigte} A/n B/a."
      - "„AB <speech AB>“, {rief|flüsterte|raunte} A/n B/d zu."
  # Speech within speech
  - weight: 6
    frames:
      - "„A <recalls AB>“, <tells> A/n, „A und b/n <says>: „BA <speech BA>!“ <reacts AB>.“"
      - "A/n <tells>: „A <recalls AB>. b/n <says> zu mir=A: „BA <speech BA>.“ <reacts AB>.“"
      - "„A <recalls AB>“, <tells> A/n. „A „BA <speech BA>“, <says> b/n, und ich=A {glaubte|vertraute|folgte|dankte} b/d.“"
      - "„AC B/n hat mir=A {geschrieben|zugerufen|gesagt}: „BA <speech BA>.“ <to-you AC>“, <says> A/n zu C/d."
  # ich and du without quotation marks
  - weight: 6
    frames:
      - "B/v, <asks AB>? <to-you AB>."
      - "<asks AB>, B/v? <of-me A>."
      - "<to-you AB>, B/v. <speech AB>."
      - "<to-you AB>. <to-you AB>."
      - "<of-me A>. <about ABC>."
      - "<recalls AB>. <reacts AB>. b/n <does B>."
  # Two who act on each other
  - weight: 22
    frames:
      - "<meets AB> <back BA>"
      - "<meets AB> <back AB>"
      - "<meets AB> <back BA> <then> <acts-on> A/n B/a."
      - "<meets AB> <then> <acts-on> B/n A/a."
      - "<meets AB> <then> <gives> B/n A/d <thing>."
      - "<meets AB> B/n <does B>, {und|aber|doch} A/n <acts-on> b/a."
      - "<scene A> <joins AB> B/n <does B>. A/n <acts-on> b/a."
      - "<scene A> <joins AB> <then> <verb> A/n, und B/n <gives> a/d <thing>."
      - "<scene A> <scene B> <then> <verb> A/n."
      - "A/n und B/n <do>. B/n <does B>. A/n <does A>."
      - "A/n und B/n <do>. {Während|Als|Weil} A/n <verb>, <verb> B/n."
      - "A/n und B/n <do>. sie=1 <do>. <then> <acts-on> B/n A/a."
      - "A/n <acts-on> B/a und C/a. C/n <does C>, B/n <does B>."
      - "A/n <gives> B/d <thing>. B/n <gives> a/d {dafür|darauf|später} <thing>."
      - "A/n <acts-on> B/a, b/r:n <verb>. A/n <does A>."
      - "{Als|Weil|Sobald} A/n B/a <acts-on>, <verb> B/n."
      - "A/n <verb>. B/n <verb>. C/n <verb>. <then> <acts-on> A/n C/a."
      - "A/n <verb>. B/n <acts-on> a/a. <then> <acts-on> B/n C/a."
      - "A/n {wurde|ward} von B/d {gerufen|gelobt|betrogen|erwartet|gesucht}. B/n <gives> a/d <thing>."
      - "<meets AB> B/n <gives> a/d <owned B>."
      - "A/n <verb> und <acts-on> b/a. B/n <does B>, dann <verb> b/n."
  # Names and nouns that share a word
  - weight: 7
    people: namesakes
    frames: &alike
      - "<scene A> <scene B> b/n <does B>."
      - "A/n <verb>. B/n <acts-on> a/a. <then> <acts-on> A/n B/a."
      - "A/n und B/n <do>. B/n <does B>. A/n <does A>."
      - "<meets AB> <back BA>"
      - "<alone A> ¶ <alone B>"
      - "A/n {zog fort|ging in den Ruhestand|verließ die Stadt|wurde entlassen|war längst begraben}. B/n {traf bald ein|bezog das Haus|übernahm die Arbeit|blieb}. b/n <does B>."
      - "A/n <does A>, B/n {aber|dagegen|jedoch} <does B>. <then> <verb> A/n."
  - weight: 5
    people: adjectives
    genders: mm ff
    frames: *alike
  # Gender decides
  - weight: 10
    genders: mf fm
    frames:
      - "<meets AB> b/n <does B>. a/n <does A>."
      - "<meets AB> a/n <gives> b/d <owned A>."
      - "<meets AB> b/n <acts-on> a/a. <then> <verb> a/n."
      - "<scene A> <scene B> <then> <acts-on> a/n b/a."
      - "A/n <acts-on> B/a, weil b/n a/a <acts-on>."
      - "A/n {heiratete|liebte|pflegte|verließ} B/a. b/n {starb früh|wurde krank|zog nach Wien}. <then> {verkaufte|suchte|fand} a/n <owned A>."
      - "<meets AB> ¶ „BA <speech BA>“, <says> b/n. ¶ „AB <speech AB>“, <says> a/n."
      - "A/n und B/n <do>. b/n <does B>, a/n <does A>."
      - "B/n, b/r:a A/n <acts-on>, <does B>. a/n <does A>."
  # One after the other
  - weight: 10
    frames:
      - "<scene A> a/n <does A>. <scene B> b/n <does B>."
      - "<scene A> a/n <verb>. <scene B> b/n <verb>. <scene C> c/n <verb>."
      - "A/n <does A>. a/n <verb>. B/n <does B>. b/n <verb>."
      - "A/n <does A>. a/n <verb>. B/n <does B>. b/n <verb>. C/n <does C>. c/n <verb>."
      - "A/n <does A>. B/n <does B>. C/n <does C>."
      - "<scene A> a/n <does A>. <then> <verb> A/n."
      - "<scene A> <scene B> A/n <does A>. a/n <verb>."
      - "<scene A> {Da|Plötzlich|Endlich} {kam|erschien|klopfte} +B/n. b/n <does B>."
  # Owner and owned
  - weight: 8
    frames:
      - "A/n <acts-on> a/p:en <kinsman>=1."
      - "A/n <acts-on> a/p:e <kinswoman>=1."
      - "A/n <acts-on> a/p:en Bruder=1. Der Bruder=1 <gives> a/d {das Haus|den Ring|die Briefe} seiner=1 <kinswoman>=2."
      - "A/n <acts-on> a/p:e Tante=1. Die Tante=1 <gives> a/d {den Hut|die Uhr|das Buch} ihrer=1 {Nichte|Freundin|Köchin}=2."
      - "A/n <acts-on> a/p:e Mutter=1, und B/n <acts-on> b/p:e Mutter=2."
      - "A/n wohnte bei a/p:em Vater=1. Der Vater=1 <acts-on> a/a. a/p:e <kinswoman>=2 <verb>."
      - "A/n <does A>. a/p <kinsman>=1 <verb>. a/p:e <kinswoman>=2 <verb>."
      - "{Der Sohn=1|Die Tochter=1|Der Diener=1|Die Schwester=1} von A/d <acts-on> B/a. B/n <does B>."
  # Other words for one person
  - weight: 4
    people: names
    genders: mm mf
    frames:
      - "A/n <does A>. Der {Alte=A|Ärmste=A|junge Mann=A|gute Mann=A|38-Jährige=A|61-Jährige=A} <does A>."
      - "{Minister|Trainer|Bürgermeister|Sprecher|Anwalt}=A A/n {widersprach|trat zurück|lobte den Entwurf}. „A <of-me A>“, <says> der {47-Jährige|Jurist|Grünen-Politiker|Hamburger}=A. a/n <does A>."
      - "Ein {Schäfer|Kaufmann|Bauer}=1 hatte einen Sohn=A, der=A hieß A/n. Der {Junge|Knabe|Bursche}=A <does A>."
      - "A/n, {ein|der} <kinsman>=A von B/d, <does A>."
  - weight: 4
    people: names
    genders: ff fm
    frames:
      - "A/n <does A>. Die {Alte=A|Kleine=A|junge Frau=A|gute Frau=A|29-Jährige=A|72-Jährige=A} <does A>."
      - "{Senatorin|Trainerin|Bürgermeisterin|Sprecherin|Richterin}=A A/n {widersprach|trat zurück|lobte den Entwurf}. „A <of-me A>“, <says> die {43-Jährige|Juristin|CDU-Abgeordnete|Münchnerin}=A. Die {Parteichefin|Ökonomin}=A <does A>."
      - "Eine {Witwe|Wäscherin|Gräfin}=1 hatte eine Tochter=A, die=A hieß A/n. Das {Mädchen|Kind}=A <verb>."
      - "A/n, {eine|die} <kinswoman>=A von B/d, <does A>."
  # Groups
  - weight: 4
    frames:
      - "A/n hatte {drei|vier|fünf|zwölf} {Söhne|Knaben|Töchter|Enkel}=1. a/n <says>: „A Kinder=1, {wascht|beeilt|versteckt} euch=1!“ Die {Kleinen|Kinder}=1 <do>."
      - "Eine {Ente|Henne|Katze|Häsin}=2 hatte {fünf|sechs|neun} {Junge|Kinderchen}=1. Sie=2 <says>: „ Liebe Kinder=1, ich=2 verlasse euch=1.“ Da kam der {Fuchs|Habicht|Marder}=3, und die {Kleinen|Tierchen|Jungen}=1 <do>."
      - "Die {Soldaten|Gäste|Bauern|Mägde|Schüler}=1 <do>. A/n <gives> ihnen=1 <thing>. {Dann|Danach} <do> sie=1."
      - "Die {Räuber|Jäger|Fischer}=1 <do>. Sie=1 <do>. Die {Nachbarn|Wächter|Frauen}=2 <do>. Sie=2 <do>."
      - "A/n und B/n <do>. „AB wir=1 {müssen fort|haben Zeit|sind gleich da}“, <says> A/n. B/n <acts-on> a/a."

phrases:
  turn:
    - "„AB <speech AB>“, <says> A/n."
    - "„AB <speech AB>“, <says> A/n und <does A>."
    - "„AB <speech AB>!“ {rief|schrie|lachte|jubelte} A/n."
    - "„AB <asks AB>?“ fragte A/n."
    - "„AB <asks AB>?“, fragte A/n {leise|streng|besorgt|}."
    - "A/n <says>: „AB <speech AB>.“"
    - "„AB <opening>“, <says> A/n, „AB <speech AB>.“"
    - "„AB <opening>“, <says> A/n. „AB <speech AB>.“"
    - "A/n <does A>. „AB <speech AB>.“"
  alone:
    - "„A <of-me A>“, <says> A/n."
    - "„A <of-me A>“, <says> A/n und <does A>."
    - "„A <of-me A>!“ {rief|schrie|lachte} A/n {|und <does A>}."
    - "„A <opening>“, <says> A/n und <does A>."
    - "A/n <says>: „A <of-me A>.“"
  bare-turn: ["„AB <speech AB>.“", "„AB <opening>, <speech AB>.“", "„AB <asks AB>?“"]
  speech: ["<of-me A>", "<to-you AB>", "<to-you AB>", "<of-me A>, {und|aber|denn} <to-you AB>"]
  opening:
    - "{Ja|Nein|Ach|Gut|Gewiss|Schon gut|Nun|Ei|Mag sein|Danke|Unsinn|Na schön}"
    - "{Es regnet|Der Tee ist fertig|Das Fenster klemmt|Es wird dunkel|Die Suppe ist versalzen|Der Zug hat Verspätung}"
  of-me:
    - "ich=A {habe Hunger|will nach Hause|fahre morgen|komme mit|kann nicht mehr|war es nicht|zahle bar|friere|lese noch|nehme den Wagen|verstehe kein Wort|reise ab|singe gern|hole Wasser|auch|nicht}"
    - "{heute|morgen|dann|jetzt} {koche|arbeite|schlafe|fahre|schweige|tanze} ich=A"
    - "mir=A {ist kalt|fehlt nichts|gefällt es hier|tut der Arm weh|reicht es|ist bange}"
    - "{das freut|das wundert|das stört|niemand sieht|es friert} mich=A"
    - "{mein=A Kopf schmerzt|meine=A Uhr steht|mein=A Zug fährt gleich|meine=A Schuhe sind nass}"
    - "ich=A {suche|finde|brauche|hole} {meinen=A Schal|meine=A Brille|mein=A Geld}"
    - "ich=A {freue|fürchte|schäme|beeile} mich=A"
    - "das {glaube|weiß|will|kann} ich=A nicht"
    - "ich=A {warte auf meinen=A Bruder=5|besuche meine=A Großmutter=6}"
  to-you:
    - "ich=A {danke|glaube|helfe|verzeihe|folge|schreibe} {dir=B|dir=B|Ihnen=B|Euch=B}"
    - "ich=A {kenne|brauche|warne|begleite|verstehe|erwarte} {dich=B|dich=B|Sie=B}"
    - "du=B {fehlst|gefällst|hilfst|glaubst} mir=A {nicht|sehr|}"
    - "du=B {siehst blass aus|hast recht|kommst zu früh|irrst dich=B|musst jetzt schlafen|lügst}"
    - "Sie=B {haben recht|irren sich=B|sind sehr gütig|kennen mich=A nicht}"
    - "{gib|leih|zeig} mir=A {deine=B Hand|dein=B Messer|deinen=B Mantel}"
    - "{geben|zeigen|reichen} Sie=B mir=A {Ihre=B Karte|Ihren=B Pass|Ihren=B Arm}"
    - "wenn du=B {willst|rufst|gehst}, {komme|warte|weine} ich=A"
    - "{dein=B Rad steht in meinem=A Hof|mein=A Haus ist größer als deines=B|dir=B schenke ich=A meinen=A Ring}"
    - "{lass|vergiss|weck} mich=A nicht"
  asks:
    - "{hast|hattest} du=B {den Schlüssel gefunden|gut geschlafen|mich=A gerufen|meinen=A Brief gelesen|Durst}"
    - "{kommst|bleibst|tanzt} du=B {mit mir=A|heute|gern}"
    - "{darf|soll|kann} ich=A {dir=B helfen|dich=B begleiten|Ihnen=B etwas anbieten|Sie=B sprechen}"
    - "{wo|wann|warum} {warst du=B fort|hast du=B das gehört|sind Sie=B umgekehrt|soll ich=A dich=B abholen}"
  about:
    - "{gib|schick|zeig|bring} C/d <thing>, <of-me A>"
    - "{ruf|hol|weck|frag} C/a, <to-you AB>"
    - "ich=A habe C/a {gesehen|getroffen|gefragt}, c/n {sucht|grüßt|erwartet} dich=B"
    - "C/n {ist krank|kommt nicht|wartet unten}, {ich=A gehe|du=B musst} zu c/d"
    - "{kennst|siehst|hörst} du=B C/a? Ich=A {traue|glaube|helfe} c/d {nicht|gern|nie}"
    - "C/n hat {mir=A|dir=B} <owned C> {geliehen|geschenkt|gebracht}"
  recalls:
    - "{neulich|heute früh|am Sonntag|vorhin} {besuchte mich=A|kam zu mir=A|klopfte|erschien bei mir=A} B/n"
    - "{ich=A traf|ich=A besuchte|im Garten fand ich=A} B/a"
  reacts:
    - "{da|also|darauf} {tröstete|umarmte|begleitete|fragte} ich=A b/a"
    - "ich=A {gab|brachte|lieh} b/d <thing>"
    - "{das rührte mich=A|ich=A musste lachen|mehr weiß ich=A nicht}"
  talks:
    - "A/n {redete ohne Pause|las vor|begann zu klagen|wollte weitersprechen|sprach lange|holte weit aus|weinte}."
  cuts-in:
    - "{unterbrach|beruhigte|tröstete|belehrte|ermahnte} a/a {da|nun|endlich|plötzlich|} B/n"
    - "{antwortete|erwiderte|entgegnete|versicherte} a/d B/n"
    - "fiel a/d B/n ins Wort"
    - "{unterbrach|beruhigte|tröstete} B/n a/a"
  meets:
    - "A/n <acts-on> B/a."
    - "A/n <acts-on> B/a <place>."
    - "<then> <acts-on> +A/n +B/a."
    - "+A/n {wohnte|arbeitete|übernachtete|diente} bei +B/d."
    - "A/n {sprach|stritt|spielte|reiste|verhandelte} mit B/d."
    - "A/n {begegnete|half|folgte|schrieb|winkte} B/d."
    - "<place> {wartete|traf|stieß} A/n auf B/a."
  back:
    - "A/n <acts-on> b/a."
    - "A/n {half|folgte|glaubte|antwortete|verzieh|widersprach|misstraute|drohte} b/d {nicht|sofort|gern|}."
    - "A/n <gives> b/d <thing>."
    - "<then> <acts-on> b/a A/n."
    - "A/n {ging auf b/a zu|sah b/a an|lachte über b/a|setzte sich=A neben b/a|fürchtete sich=A vor b/d}."
  scene:
    - "A/n {saß|stand|wartete|arbeitete|schlief|las} <place>."
    - "<place> {saß|stand|wartete|lebte|wohnte} +A/n."
    - "A/n <does A>."
  joins:
    - "B/n {ging|lief|eilte|setzte sich=B} zu a/d."
    - "{Da|Bald|Nach einer Weile} {gesellte sich=B|setzte sich=B} B/n zu a/d."
    - "B/n {entdeckte|bemerkte|fand} a/a {dort|sofort|}."
  does:
    - "<verb>"
    - "{suchte|packte|putzte|verlor|holte|trug|vergaß} <owned A>"
    - "{setzte|freute|ärgerte|verbeugte|wunderte|erhob} sich=A"
    - "{fegte die Stube|zählte das Geld|öffnete das Fenster|schälte Kartoffeln|löschte das Licht|schrieb einen Brief|sah auf die Uhr|spannte an|deckte den Tisch|prüfte die Rechnung|hackte Holz}"
    - "war {müde|zufrieden|noch jung|sehr beliebt|außer Atem|schlecht gelaunt}"
    - "{nahm den Brief und las ihn|hob die Kanne und füllte sie|fand ein Buch und öffnete es}"
  do:
    - "{wanderten|sangen|warteten|frühstückten|lachten|schwiegen|rasteten|tanzten|erschraken|gehorchten}"
  verb:
    - "{lachte|schwieg|nickte|hustete|zögerte|erschrak|lächelte|schlief|sang|zitterte|errötete|erwachte|arbeitete|klagte|staunte|stolperte|betete|pfiff|winkte|kochte}"
  acts-on:
    - "{sah|suchte|lobte|umarmte|weckte|erkannte|fragte|tadelte|begleitete|empfing|küsste|betrog|beobachtete|verfolgte|bewunderte|rettete|bezahlte|überraschte|verriet|erwartete|holte|schlug|beschenkte|musterte}"
  gives: ["{gab|reichte|schenkte|brachte|schickte|lieh|verkaufte|überließ|versprach}"]
  says:
    - "{sagte|sagte|sagte|sprach|meinte|flüsterte|murmelte|seufzte|erklärte|rief|versetzte|knurrte|bemerkte}"
  tells: ["{berichtete|sagte|begann|erzählte}"]
  then: ["{Dann|Später|Am Abend|Tags darauf|Bald|Zuletzt|Nach dem Essen|Im Winter|Endlich|Eines Tages}"]
  place:
    - "{im Garten|am Brunnen|vor der Kirche|in der Küche|am Bahnhof|auf dem Markt|im Büro|unter der Linde|am Ufer|in der Werkstatt|hinter dem Haus|an der Haltestelle}"
  thing: ["{einen Apfel|das Geld|die Zeitung|den Schlüssel|ein Glas Wein|eine Decke|die Papiere|einen Taler}"]
  owned: ["{a/p:en Hut|a/p:en Koffer|a/p:e Tasche|a/p:e Stiefel|a/p Buch|a/p Fahrrad|a/p:en Stock|a/p:e Geige}"]
  kinsman: ["{Sohn|Bruder|Vater|Onkel|Freund|Enkel|Schwager|Diener|Großvater|Lehrer}"]
  kinswoman: ["{Tochter|Schwester|Mutter|Tante|Freundin|Enkelin|Nichte|Magd|Großmutter|Nachbarin}"]

words:
  names-m: >-
    Achim Albert Ali Alois Anton Armin Arne Balduin Ben Benedikt Bernd Bruno Caspar Christian Daniel
    Detlef Dieter Eduard Egon Elias Emre Erwin Fabian Felix Finn Florian Franz Fridolin Friedrich
    Fritz Georg Gerhard Gottlieb Gregor Hannes Hans Helmut Henrik Hermann Holger Hugo Ignaz Ivan Jakob
    Jan Joachim Johann Jonas Josef Julius Kilian Klaus Konrad Kurt Lars Leon Leopold Lorenz Ludwig
    Lukas Malte Manfred Marco Martin Matthias Max Mehmet Moritz Niklas Noah Norbert Oskar Otto Paul
    Philipp Quirin Rainer Richard Robert Rudolf Sebastian Simon Stefan Sven Theodor Tim Tobias Udo
    Ulrich Valentin Veit Viktor Walter Wendelin Werner Xaver Yusuf Heinrich Peter Karl Wilhelm
  names-f: >-
    Adele Agathe Agnes Alma Amalie Amira Anja Antonia Aylin Barbara Beate Birgit Brigitte Carla
    Charlotte Christine Cornelia Doris Dorothea Edith Elif Elisabeth Elke Emilie Emma Erika Fatma
    Franziska Frieda Gabriele Gerda Gertrud Gisela Greta Gudrun Hanna Hedwig Heike Helga Henriette
    Hilde Ida Ilse Inge Irma Jana Johanna Josefine Judith Jutta Karin Katharina Käthe Laura Lea Lina
    Lisa Lotte Magda Maja Margot Marlene Martha Mathilde Meta Mia Minna Miriam Monika Nadja Nele Nina
    Olga Ottilie Paula Petra Renate Rosa Ruth Sabine Sara Selma Sigrid Sophie Susanne Tanja Thea
    Therese Ulrike Ursula Vera Wanda Wiebke Yvonne Zoe Anna Marie Klara Luise
  surnames: >-
    Ahrens Albrecht Arslan Bach Bauer Baumann Beck Behrens Berger Böhm Brandt Braun Busch Demir
    Dietrich Dorn Ebert Eckstein Engel Falk Fischer Frank Fuchs Gerlach Graupner Groß Haas Hahn
    Hartmann Heller Hoffmann Holm Huber Jansen Jung Kaya Keller Kessler Koch Kowalski Krause Krüger
    Lang Lehmann Lindemann Lorenzen Maurer Meier Moser Nagel Nowak Oswald Pohl Quandt Rehberg Richter
    Ritter Rossi Roth Sander Schäfer Schneider Scholz Schröder Schulz Schwarz Seidel Stein Thiele
    Ullmann Vogel Voigt Wagner Walther Weiß Wendt Winkler Winter Wolf Yilmaz Zander Ziegler
    von_Arnau von_Brockdorf von_Eschen von_Hagen von_Rabenau von_Tessin
  titles-m: Herr Herr Herr Herr Doktor Dr. Professor Graf Baron Pastor Meister Leutnant Kommissar
  titles-f: Frau Frau Frau Frau Fräulein Fräulein Gräfin Baronin Madame Professorin Kommissarin
  nouns-m: >-
    Amtmann Anwalt Apotheker Arzt Bäcker Bauer/Bauern Bettler Bischof Bote/Boten Briefträger
    Bürgermeister Chef Dieb Direktor Fahrer Fischer Förster Fuhrmann Fürst/Fürsten Gärtner Gast
    General Geselle/Gesellen Graf/Grafen Händler Hauptmann Hausmeister Hirte/Hirten Ingenieur Jäger
    Kaiser Kapitän Kaufmann Kellner Knecht Koch Köhler König Kunde/Kunden Küster Lehrling Maler
    Matrose/Matrosen Mechaniker Metzger Mönch Müller Nachbar/Nachbarn Notar Pächter Pastor
    Patient/Patienten Pilger Polizist/Polizisten Prinz/Prinzen Räuber Reporter Richter Riese/Riesen
    Ritter Schäfer Schaffner Schmied Schneider Schreiber Schuster Soldat/Soldaten Student/Studenten
    Tischler Trainer Verwalter Vogt Wächter Wanderer Wirt Zauberer Zwerg Pfarrer Kutscher
  nouns-f: >-
    Amme Anwältin Apothekerin Ärztin Bäckerin Baronin Bäuerin Bettlerin Braut Chefin Direktorin
    Fahrerin Fee Fischerin Fürstin Gärtnerin Gouvernante Gräfin Händlerin Haushälterin Hebamme Hexe
    Hirtin Ingenieurin Journalistin Kaiserin Kellnerin Köchin Königin Krämerin Kundin Lehrerin
    Malerin Müllerin Näherin Nonne Patientin Pfarrerin Pilotin Polizistin Prinzessin Richterin
    Sängerin Schäferin Schneiderin Schülerin Sekretärin Studentin Tänzerin Verkäuferin Wäscherin
    Wirtin Witwe Zofe
  adjectives: alt jung arm reich klug müd fremd dick freundlich streng klein fleißig stolz blass
  opposites: >-
    alt/neu alt/jung arm/reich erst/zweit groß/klein älter/jünger früher/jetzig dick/dünn gut/bös
    blond/schwarzhaarig faul/fleißig bisherig/künftig falsch/echt französisch/englisch
